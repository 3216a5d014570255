// Every engagement with these stories, whole.
// Returns: user text, story text, post text, parent text, kind text, at int, text text
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
// OPTIONAL keeps the embedded engine from scanning every edge.
OPTIONAL MATCH (u:User)-[e:ENGAGED]->(n)
WITH u, e, n WHERE u.key IS NOT NULL
RETURN u.key AS user, n.key AS story, e.post AS post, e.parent AS parent, e.kind AS kind, e.at AS at,
       e.text AS text
