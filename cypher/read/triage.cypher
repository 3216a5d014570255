// The stories whose title, text or id holds some words, with their labels and latest scores.
// $words = "": in lower case; empty for all
// Returns: key text, domain text, label text, p_fake float, caution text, scored_by text, sharers int
// Returns: at int
MATCH (n:News)
WHERE $words = '' OR toLower(n.title) CONTAINS $words OR toLower(n.text) CONTAINS $words OR toLower(n.id) = $words
OPTIONAL MATCH (n)-[:IN_DOMAIN]->(d:Domain)
RETURN n.key AS key, d.name AS domain, n.label AS label, n.p_fake AS p_fake, n.caution AS caution,
       n.scored_by AS scored_by, n.sharers AS sharers, coalesce(n.first_at, n.published_at) AS at
