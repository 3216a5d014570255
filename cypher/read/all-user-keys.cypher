// Every user's key.
// Returns: key text
MATCH (u:User) RETURN u.key AS key
