// Every user's key, and the engine's number for its node. The number holds only until something is deleted.
// Returns: key text, node int
MATCH (u:User) RETURN u.key AS key, id(u) AS node
