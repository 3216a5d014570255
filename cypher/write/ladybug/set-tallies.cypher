// Note how many engagements and sharers these stories have, when those came, and how many in the last hours.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.engagements = engagements,
    n.sharers = sharers,
    n.first_at = first_at,
    n.last_at = last_at,
    n.recent = recent,
    n.earlier = earlier
