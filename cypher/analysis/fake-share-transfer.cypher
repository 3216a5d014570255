// Does an account's fake share in one domain predict its fake share in another? Gives Pearson's r.
// $stories = 1: how many checked stories an account needs in each of the two
// Returns: domain text, other text, users int, correlation float
MATCH (u:User)-[:ENGAGED]->(:News)-[:IN_DOMAIN]->(d:Domain)
WITH u, min(d.name) AS first, max(d.name) AS last
WHERE first <> last
MATCH (u)-[:ENGAGED]->(n:News)-[:IN_DOMAIN]->(d:Domain)
WHERE n.label = 'fake' OR n.label = 'real'
WITH DISTINCT u.key AS user, n.key AS story, n.label AS label, d.name AS name
WITH user, name, count(*) AS checked, avg(CASE WHEN label = 'fake' THEN 1.0 ELSE 0.0 END) AS share
WHERE checked >= $stories
WITH user, collect({name: name, share: share}) AS shares
UNWIND shares AS x
UNWIND shares AS y
WITH x.name AS domain, y.name AS other, x.share AS a, y.share AS b
WHERE domain < other
// So far each account stands alone, with domain, other, a, b.
WITH domain, other, count(*) AS users,
     avg(a) AS mean_a, avg(b) AS mean_b, avg(a * a) AS aa, avg(b * b) AS bb, avg(a * b) AS ab
WITH domain, other, users, ab - mean_a * mean_b AS covariance,
     (aa - mean_a * mean_a) * (bb - mean_b * mean_b) AS variances
RETURN domain, other, users, CASE WHEN variances > 1e-12 THEN covariance / sqrt(abs(variances)) END AS correlation
ORDER BY users DESC, domain, other
