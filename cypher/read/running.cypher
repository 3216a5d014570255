// The runs that have begun and not ended.
// Returns: key text
MATCH (r:Run) WHERE r.status = 'running' RETURN r.key AS key
