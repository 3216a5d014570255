// Which unlabelled stories is the audience of a known fake spreading?
// $story (story): the known fake
// Returns: story text, common_sharers int, sharers int, p_fake float, headline text
MATCH (u:User)-[:ENGAGED]->(:News {key: $story})
WITH DISTINCT u
// OPTIONAL keeps the embedded engine from scanning every edge.
OPTIONAL MATCH (u)-[:ENGAGED]->(m:News)
WITH u, m WHERE m.key <> $story AND m.label IS NULL
WITH m, count(DISTINCT u.key) AS common_sharers
RETURN m.key AS story, common_sharers, m.sharers AS sharers, m.p_fake AS p_fake,
       left(coalesce(m.title, m.text), 140) AS headline
ORDER BY common_sharers DESC, story
