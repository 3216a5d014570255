// Which accounts are among the first to share stories that are later judged fake?
// $minutes = 60: how soon after a story's first engagement counts as early
// $top = 100: how many accounts
// Returns: user text, early_on_fake int, early_on_real int
MATCH (u:User)-[e:ENGAGED]->(n:News)
WHERE e.at <= n.first_at + 60 * $minutes AND (n.label = 'fake' OR n.label = 'real')
WITH DISTINCT u.key AS user, n.key AS story, n.label AS label
WITH user, count(CASE WHEN label = 'fake' THEN 1 END) AS early_on_fake,
     count(CASE WHEN label = 'real' THEN 1 END) AS early_on_real
WHERE early_on_fake > 0
// So far each account stands alone, with user, early_on_fake, early_on_real.
RETURN user, early_on_fake, early_on_real
ORDER BY early_on_fake DESC, early_on_real, user
LIMIT $top
