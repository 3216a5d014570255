// Every run, latest first.
// Returns: key text, kind text, name text, model text, status text, started_at float, seconds float
// Returns: details text
MATCH (r:Run)
RETURN r.key AS key, r.kind AS kind, r.name AS name, r.model AS model, r.status AS status,
       r.started_at AS started_at, r.seconds AS seconds, r.details AS details
ORDER BY started_at DESC
