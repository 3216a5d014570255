// The namespaces that story ids live in.
// Returns: namespace text
MATCH (n:News) RETURN DISTINCT n.namespace AS namespace
