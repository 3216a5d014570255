// One row unless there are no users.
// Returns: key text
MATCH (u:User) RETURN u.key AS key LIMIT 1
