// The stories first shared, or failing that published, in a span of time.
// $since (time): its start
// $until (time): its end, which is left out
// Returns: key text
MATCH (n:News)
WHERE coalesce(n.first_at, n.published_at) >= $since AND coalesce(n.first_at, n.published_at) < $until
RETURN n.key AS key
