// The alerts that have been delivered.
// Returns: key text
MATCH (a:Alert) RETURN a.key AS key
