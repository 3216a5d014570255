// When a fact-check was last added or changed.
// Returns: edition float
MATCH (f:FactCheck) RETURN max(f.added_at) AS edition
