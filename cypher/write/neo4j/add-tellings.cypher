// Join stories to their claims.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $story[i]})
MATCH (c:Claim {id: $claim[i]})
CREATE (n)-[:TELLS {wording: $wording[i], `by`: $by[i]}]->(c)
