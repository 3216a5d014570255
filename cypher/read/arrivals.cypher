// When something last arrived for each story.
// Returns: key text, changed_at float
MATCH (n:News) RETURN n.key AS key, n.changed_at AS changed_at
