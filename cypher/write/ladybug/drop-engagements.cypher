// Remove the engagements of posts that have moved, changed or been deleted.
LOAD FROM $rows
MATCH (u:User {key: user})-[e:ENGAGED]->(n:News)
WHERE n.key = story AND e.post = post
DELETE e
