// The stories shared by an account that is active in two or more domains.
// Returns: key text
MATCH (u:User)-[:ENGAGED]->(:News)-[:IN_DOMAIN]->(d:Domain)
WITH u, count(DISTINCT d.name) AS domains
WHERE domains >= 2
MATCH (u)-[:ENGAGED]->(n:News)
// So far each account stands alone, with n.
RETURN DISTINCT n.key AS key
