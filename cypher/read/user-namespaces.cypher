// The namespaces that user ids live in.
// Returns: namespace text
MATCH (u:User) RETURN DISTINCT u.namespace AS namespace
