// Every domain.
// Returns: name text
MATCH (d:Domain) RETURN d.name AS name
