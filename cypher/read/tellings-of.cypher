// The stories of these claims.
// Returns: story text, claim text, wording int, by text
UNWIND $keys AS wanted
MATCH (n:News)-[t:TELLS]->(c:Claim {id: wanted})
RETURN n.key AS story, c.id AS claim, t.wording AS wording, t.`by` AS `by`
