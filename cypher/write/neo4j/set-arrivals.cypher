// Note when something last arrived for these stories.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.changed_at = $changed_at[i]
