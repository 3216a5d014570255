// Which accounts are active in several domains, and how much of what they share in each is fake?
// $domains = 2: in how many domains at least
// Returns: user text, domains int, stories int, by_domain tallies
MATCH (u:User)-[:ENGAGED]->(:News)-[:IN_DOMAIN]->(d:Domain)
WITH u, min(d.name) AS first, max(d.name) AS last
WHERE first <> last OR $domains < 2
MATCH (u)-[:ENGAGED]->(n:News)-[:IN_DOMAIN]->(d:Domain)
WITH DISTINCT u.key AS user, n.key AS story, n.label AS label, d.name AS domain
WITH user, domain, count(*) AS stories,
     count(CASE WHEN label = 'fake' THEN 1 END) AS fake, count(CASE WHEN label = 'real' THEN 1 END) AS real
WITH user, count(*) AS domains, sum(stories) AS total,
     collect({domain: domain, stories: stories, fake: fake, real: real}) AS by_domain
WHERE domains >= $domains
// So far each account stands alone, with user, domains, total, by_domain.
RETURN user, domains, total AS stories, by_domain
ORDER BY domains DESC, stories DESC, user
