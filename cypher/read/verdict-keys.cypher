// Which of these verdict keys exist.
// Returns: key text
UNWIND $keys AS wanted
MATCH (v:Verdict {key: wanted})
RETURN v.key AS key
