// Add new engagements.
UNWIND range(0, $last) AS i
MATCH (u:User {key: $user[i]})
MATCH (n:News {key: $story[i]})
CREATE (u)-[:ENGAGED {post: $post[i], parent: $parent[i], kind: $kind[i], at: $at[i], text: $text[i]}]->(n)
