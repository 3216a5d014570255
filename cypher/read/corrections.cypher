// Every correction, oldest first.
// Returns: key text, story text, field text, old text, new text, at float
MATCH (c:Correction)-[:CORRECTS]->(n:News)
RETURN c.key AS key, n.key AS story, c.field AS field, c.old AS old, c.new AS new, c.at AS at
ORDER BY at, field
