// Remove up to 50,000 of the scores that read/old-scores counts.
MATCH (r:Run)-[s:SCORED]->(n:News) WHERE r.started_at < $before AND r.key <> n.scored_by
WITH s LIMIT 50000 DELETE s
