// The stories that have not been compared with this edition of the fact-checks.
// Returns: key text
MATCH (n:News) WHERE n.matched IS NULL OR n.matched < $edition RETURN n.key AS key
