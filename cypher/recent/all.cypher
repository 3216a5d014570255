// Those engagements, whole.
// Returns: user text, story text, post text, parent text, kind text, at int, text text
MATCH (u:User)-[e:RECENT]->(n:News)
RETURN u.key AS user, n.key AS story, e.post AS post, e.parent AS parent, e.kind AS kind, e.at AS at, e.text AS text
