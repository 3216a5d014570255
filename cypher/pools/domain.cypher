// The stories of one domain.
// $domain (text): its name
// Returns: key text
MATCH (n:News)-[:IN_DOMAIN]->(d:Domain)
WHERE d.name = $domain
RETURN n.key AS key
