// Each story's label and latest score. `scored_on` is how many engagements it had when scored.
// Returns: key text, domain text, label text, p_fake float, caution text, scored_by text, scored_on int
// Returns: engagements int
MATCH (n:News)
OPTIONAL MATCH (n)-[:IN_DOMAIN]->(d:Domain)
RETURN n.key AS key, d.name AS domain, n.label AS label, n.p_fake AS p_fake, n.caution AS caution,
       n.scored_by AS scored_by, n.scored_on AS scored_on, n.engagements AS engagements
