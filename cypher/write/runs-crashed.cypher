// Mark a job's runs that never ended.
MATCH (r:Run)
WHERE r.name = $name AND r.status = 'running'
SET r.status = 'crashed'
