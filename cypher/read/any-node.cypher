// One row unless the database is empty.
// Returns: found int
MATCH (n) RETURN 1 AS found LIMIT 1
