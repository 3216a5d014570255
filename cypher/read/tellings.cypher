// Every story's claim.
// Returns: story text, claim text, wording int, by text
MATCH (n:News)-[t:TELLS]->(c:Claim)
RETURN n.key AS story, c.id AS claim, t.wording AS wording, t.`by` AS `by`
