// When this job last ran to its end.
// $job (text): its name
// Returns: at float
MATCH (r:Run) WHERE r.kind = 'job' AND r.name = $job AND (r.status = 'ok' OR r.status = 'partial')
RETURN max(r.started_at + r.seconds) AS at
