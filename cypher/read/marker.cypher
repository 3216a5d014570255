// The format version, and a token that changes with the content.
// Returns: version int, revision text
MATCH (m:Graphfnd) RETURN m.version AS version, m.revision AS revision
