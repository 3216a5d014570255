// Fill gaps in stored engagements.
LOAD FROM $rows
MATCH (u:User {key: user})
// OPTIONAL keeps the engine from scanning every edge.
OPTIONAL MATCH (u)-[e:ENGAGED]->(n:News)
WITH * WHERE n.key = story AND (
  e.post = post
  OR e.post IS NULL AND post IS NULL AND e.kind = kind AND (e.at = at OR e.at IS NULL AND at IS NULL)
)
SET e.parent = parent, e.at = at, e.text = text
