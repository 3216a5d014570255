// Who shared one story, and how many of their other stories were fake or real?
// $story (story): the story
// Returns: user text, first_at int, engagements int, fake int, real int
MATCH (u:User)-[e:ENGAGED]->(:News {key: $story})
WITH u, min(e.at) AS first_at, count(*) AS engagements
MATCH (u)-[:ENGAGED]->(m:News)
WITH DISTINCT u.key AS user, first_at, engagements, m.key AS story, m.label AS label
RETURN user, first_at, engagements,
       count(CASE WHEN label = 'fake' AND story <> $story THEN 1 END) AS fake,
       count(CASE WHEN label = 'real' AND story <> $story THEN 1 END) AS real
ORDER BY fake DESC, real, user
