// The names of the users with these keys.
// Returns: key text, name text
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})
RETURN u.key AS key, u.name AS name
