// The edition of the fact-checks that each of these stories was compared with.
// Returns: matched float
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
RETURN n.matched AS matched
