// Note how many engagements and sharers these stories have, and the time of the first.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.engagements = $engagements[i],
    n.sharers = $sharers[i],
    n.first_at = $first_at[i]
