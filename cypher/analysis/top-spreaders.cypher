// Which accounts most reliably share fakes? Ranked by the lower end of the 95% Wilson interval of their
// fake share, so that 90 of 100 comes before 1 of 1.
// $top = 100: how many accounts
// Returns: user text, fake int, checked int, fake_share float, at_least float
MATCH (u:User)-[:ENGAGED]->(n:News)
WHERE n.label = 'fake' OR n.label = 'real'
WITH DISTINCT u, n
WITH u, count(*) AS checked, count(CASE WHEN n.label = 'fake' THEN 1 END) AS fake
WHERE fake > 0
WITH u.key AS user, fake, checked, 1.0 * fake / checked AS p
// So far each account stands alone, with user, fake, checked, p.
RETURN user, fake, checked, p AS fake_share,
       (p + 1.9208 / checked - 1.96 * sqrt((p * (1 - p) + 0.9604 / checked) / checked))
         / (1 + 3.8416 / checked) AS at_least
ORDER BY at_least DESC, user
LIMIT $top
