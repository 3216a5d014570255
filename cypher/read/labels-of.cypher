// The label noted on each of these stories.
// Returns: key text, label text
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
RETURN n.key AS key, n.label AS label
