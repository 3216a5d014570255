// Every engagement with these stories, without post ids, which detectors never see. Its ends are node numbers,
// which cost a third of what keys do. A story with no engagement has one row with no user.
// Returns: user int, story int, kind category, at int, text text
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
// OPTIONAL keeps the embedded engine from scanning every edge.
OPTIONAL MATCH (u:User)-[e:ENGAGED]->(n)
RETURN id(u) AS user, id(n) AS story, e.kind AS kind, e.at AS at, e.text AS text
