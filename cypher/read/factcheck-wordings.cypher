// Every fact-check's id, and the number that its copies share.
// Returns: id text, wording int
MATCH (f:FactCheck) RETURN f.id AS id, f.wording AS wording
