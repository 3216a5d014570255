// The stories that enough accounts have shared.
// $sharers = 5: how many at least
// Returns: key text
MATCH (n:News)
WHERE n.sharers >= $sharers
RETURN n.key AS key
