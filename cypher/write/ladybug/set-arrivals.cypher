// Note when something last arrived for these stories.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.changed_at = changed_at
