// How did one story spread, counted from its first engagement?
// $story (story): the story
// $minutes = 60: the length of a step
// Returns: at int, posts int, reposts int, replies int
MATCH (:User)-[e:ENGAGED]->(n:News {key: $story})
WHERE e.at IS NOT NULL
RETURN e.at - (e.at - n.first_at) % (60 * $minutes) AS at,
       count(CASE WHEN e.kind = 'post' THEN 1 END) AS posts,
       count(CASE WHEN e.kind = 'repost' THEN 1 END) AS reposts,
       count(CASE WHEN e.kind = 'reply' THEN 1 END) AS replies
ORDER BY at
