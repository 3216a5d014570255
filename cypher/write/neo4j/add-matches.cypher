// Join stories to the fact-checks that they match.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
MATCH (f:FactCheck {id: $factcheck[i]})
CREATE (n)-[:MATCHES {similarity: $similarity[i]}]->(f)
