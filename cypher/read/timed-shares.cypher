// The posts and reposts of these stories that have a time. Their ends are node numbers.
// Returns: user int, story int, at int
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
// OPTIONAL keeps the embedded engine from scanning every edge.
OPTIONAL MATCH (u:User)-[e:ENGAGED]->(n)
WITH u, e, n WHERE e.at IS NOT NULL AND e.kind <> 'reply'
RETURN id(u) AS user, id(n) AS story, e.at AS at
