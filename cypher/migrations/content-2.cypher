// Format 1 did not keep when something last arrived for a story. That was no later than the first run that
// scored it as it now is, or else than the last ingest.
MATCH (r:Run) WHERE r.kind = 'ingest'
WITH max(r.started_at) AS at
MATCH (n:News) SET n.changed_at = at;
MATCH (r:Run)-[s:SCORED]->(n:News) WHERE s.engagements = n.engagements AND n.scored_on IS NOT NULL
WITH n, min(r.started_at) AS at
SET n.changed_at = at;
