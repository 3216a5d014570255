// Which of these user keys exist.
// Returns: key text
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})
RETURN u.key AS key
