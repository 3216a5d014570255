// The model behind each of these runs.
// Returns: run text, model text
UNWIND $keys AS wanted
MATCH (r:Run {key: wanted})
RETURN r.key AS run, r.model AS model
