// The corrections of these stories, oldest first.
// Returns: key text, story text, field text, old text, new text, at float
UNWIND $keys AS wanted
MATCH (c:Correction)-[:CORRECTS]->(n:News {key: wanted})
RETURN c.key AS key, n.key AS story, c.field AS field, c.old AS old, c.new AS new, c.at AS at
ORDER BY at, field
