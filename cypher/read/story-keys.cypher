// Which of these story keys exist.
// Returns: key text
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})
RETURN n.key AS key
