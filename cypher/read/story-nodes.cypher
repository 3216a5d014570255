// Every story's key, and the engine's number for its node. The number holds only until something is deleted.
// Returns: key text, node int
MATCH (n:News) RETURN n.key AS key, id(n) AS node
