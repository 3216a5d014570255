// Say how a run that was recorded at its start has ended.
MATCH (r:Run {key: $key})
SET r.status = $status, r.seconds = $seconds, r.details = $details
