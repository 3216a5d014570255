// As shares.cypher, with the post ids.
// Returns: user int, story int, post text, parent text, kind text, at int, text text
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
OPTIONAL MATCH (u:User)-[e:ENGAGED]->(n)
RETURN id(u) AS user, id(n) AS story, e.post AS post, e.parent AS parent, e.kind AS kind, e.at AS at, e.text AS text
