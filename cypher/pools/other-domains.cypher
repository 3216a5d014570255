// The stories of every domain but one.
// $domain (text): the one to leave out
// Returns: key text
MATCH (n:News)-[:IN_DOMAIN]->(d:Domain)
WHERE d.name <> $domain
RETURN n.key AS key
