// How many users there are.
// Returns: users int
MATCH (u:User) RETURN count(u) AS users
