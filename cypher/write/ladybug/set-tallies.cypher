// Note how many engagements and sharers these stories have, and the time of the first.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.engagements = engagements,
    n.sharers = sharers,
    n.first_at = first_at
