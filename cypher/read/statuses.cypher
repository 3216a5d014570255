// The latest score of each story, and what it saw.
// Returns: key text, domain text, sharers int, at int, changed_at float, engagements int
// Returns: p_fake float, caution text, run text, scored_on int, seen float
// Returns: suspicion float, reason text, claim text, last_at int, recent int, earlier int, has_text bool
MATCH (n:News)
OPTIONAL MATCH (n)-[:IN_DOMAIN]->(d:Domain)
OPTIONAL MATCH (n)-[:TELLS]->(c:Claim)
RETURN n.key AS key, d.name AS domain, n.sharers AS sharers, coalesce(n.first_at, n.published_at) AS at,
       n.changed_at AS changed_at, n.engagements AS engagements, n.p_fake AS p_fake, n.caution AS caution,
       n.scored_by AS run, n.scored_on AS scored_on, n.seen AS seen, n.suspicion AS suspicion, n.reason AS reason,
       c.id AS claim, n.last_at AS last_at, n.recent AS recent, n.earlier AS earlier,
       n.title IS NOT NULL OR n.text IS NOT NULL AS has_text
