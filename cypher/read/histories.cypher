// The stories that these users engaged with.
// Returns: user text, story text, kind text, at int
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})-[e:ENGAGED]->(n:News)
RETURN u.key AS user, n.key AS story, e.kind AS kind, e.at AS at
