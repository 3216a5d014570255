// Mark a run whose process is gone.
MATCH (r:Run {key: $key}) WHERE r.status = 'running' SET r.status = 'crashed'
