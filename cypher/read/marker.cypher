// The format version, and the time at which the last finished change began.
// Returns: version int, revision text
MATCH (m:Graphfnd) RETURN m.version AS version, m.revision AS revision
