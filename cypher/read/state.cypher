// Whether a restore is unfinished, and where the models and pictures are if not in the project's own folder.
// Returns: restoring text, place text
MATCH (m:Graphfnd) RETURN m.restoring AS restoring, m.place AS place
