// Remove the domains that have no story left.
MATCH (d:Domain) WHERE NOT EXISTS { MATCH (:News)-[:IN_DOMAIN]->(d) } DELETE d
