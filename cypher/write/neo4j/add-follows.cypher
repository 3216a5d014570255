// Add new follow edges.
UNWIND range(0, $last) AS i
MATCH (u:User {key: $follower[i]})
MATCH (other:User {key: $followed[i]})
CREATE (u)-[:FOLLOWS]->(other)
