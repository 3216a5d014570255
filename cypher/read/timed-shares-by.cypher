// The posts and reposts of these users that have a time.
// Returns: user text, story text, post text, at int
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})
OPTIONAL MATCH (u)-[e:ENGAGED]->(n:News)
WITH u, e, n WHERE e.at IS NOT NULL AND e.kind <> 'reply'
RETURN u.key AS user, n.key AS story, e.post AS post, e.at AS at
