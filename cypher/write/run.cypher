// Record a run as it now stands.
MERGE (r:Run {key: $key})
SET r.kind = $kind, r.name = $name, r.model = $model, r.status = $status, r.started_at = $started_at,
    r.seconds = $seconds, r.details = $details
