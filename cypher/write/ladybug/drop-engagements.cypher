// Remove the engagements of posts that have moved, changed or been deleted.
LOAD FROM $rows
MATCH (u:User {key: user})
// OPTIONAL keeps the engine from scanning every edge.
OPTIONAL MATCH (u)-[e:ENGAGED]->(n:News)
WITH * WHERE n.key = story AND e.post = post
DELETE e
