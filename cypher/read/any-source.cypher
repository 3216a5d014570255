// One row unless no site is rated.
// Returns: host text
MATCH (s:Source) RETURN s.host AS host LIMIT 1
