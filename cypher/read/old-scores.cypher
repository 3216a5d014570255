// How many scores from before a time are no longer their story's latest.
// Returns: scores int
MATCH (r:Run)-[s:SCORED]->(n:News) WHERE r.started_at < $before AND r.key <> n.scored_by RETURN count(s) AS scores
