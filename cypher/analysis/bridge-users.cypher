// Which accounts carry stories in both of two domains? Those most active in the lesser of the two come first.
// $domain (domain): one domain
// $other (domain): the other
// Returns: user text, stories int, fake int, other_stories int, other_fake int, real int, other_real int
MATCH (u:User)-[:ENGAGED]->(:News)-[:IN_DOMAIN]->(d:Domain)
WITH u, min(d.name) AS first, max(d.name) AS last
WHERE first <> last
MATCH (u)-[:ENGAGED]->(n:News)-[:IN_DOMAIN]->(d:Domain)
WHERE d.name = $domain OR d.name = $other
WITH DISTINCT u.key AS user, n.key AS story, n.label AS label, d.name = $domain AS here
WITH user, count(CASE WHEN here THEN 1 END) AS stories,
     count(CASE WHEN here AND label = 'fake' THEN 1 END) AS fake,
     count(CASE WHEN NOT here THEN 1 END) AS other_stories,
     count(CASE WHEN NOT here AND label = 'fake' THEN 1 END) AS other_fake,
     count(CASE WHEN here AND label = 'real' THEN 1 END) AS real,
     count(CASE WHEN NOT here AND label = 'real' THEN 1 END) AS other_real
WHERE stories > 0 AND other_stories > 0
// So far each account stands alone, with user, stories, fake, other_stories, other_fake, real, other_real.
RETURN user, stories, fake, other_stories, other_fake, real, other_real
ORDER BY CASE WHEN stories < other_stories THEN stories ELSE other_stories END DESC, user
