// Every saved model's name and, if it has been current, its place in that order.
// Returns: name text, turn int
MATCH (m:Model) RETURN m.name AS name, m.turn AS turn ORDER BY name
