// Every engagement with these stories, without post ids, which detectors never see. Suits a whole read.
// Returns: user text, story text, kind text, at int, text text
UNWIND $keys AS wanted
MATCH (u:User)-[e:ENGAGED]->(n:News {key: wanted})
RETURN u.key AS user, n.key AS story, e.kind AS kind, e.at AS at, e.text AS text
