// The stories that a person has given a verdict on.
// Returns: key text
MATCH (v:Verdict)-[:ABOUT]->(n:News)
WHERE v.`by` IS NOT NULL
RETURN DISTINCT n.key AS key
