// The former names of domains.
// Returns: name text, domain text
MATCH (a:Alias) RETURN a.name AS name, a.domain AS domain
