// The stories that these users engaged with.
// Returns: user text, story text, kind text, at int
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})
// OPTIONAL keeps the embedded engine from scanning every edge.
OPTIONAL MATCH (u)-[e:ENGAGED]->(n:News)
WITH u, e, n WHERE n.key IS NOT NULL
RETURN u.key AS user, n.key AS story, e.kind AS kind, e.at AS at
