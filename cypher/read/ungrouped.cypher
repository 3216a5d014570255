// The stories with no claim yet.
// Returns: key text
MATCH (n:News) WHERE NOT EXISTS { MATCH (n)-[:TELLS]->(:Claim) } RETURN n.key AS key
