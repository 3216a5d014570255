// Give these stories to a claim, by a person's decision.
MERGE (:Claim {id: $claim});
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})-[old:TELLS]->(:Claim), (c:Claim {id: $claim})
WITH n, c, old, old.wording AS wording
DELETE old
CREATE (n)-[:TELLS {wording: wording, `by`: $who}]->(c);
