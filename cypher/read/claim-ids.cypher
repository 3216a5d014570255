// Which of these claims exist.
// Returns: id text
UNWIND $keys AS wanted
MATCH (c:Claim {id: wanted})
RETURN c.id AS id
