// Note how many engagements and sharers these stories have, when those came, and how many in the last hours.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.engagements = $engagements[i],
    n.sharers = $sharers[i],
    n.first_at = $first_at[i],
    n.last_at = $last_at[i],
    n.recent = $recent[i],
    n.earlier = $earlier[i]
