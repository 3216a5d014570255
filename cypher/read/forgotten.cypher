// The hashed keys of erased accounts.
// Returns: key text
MATCH (f:Forgotten) RETURN f.key AS key
