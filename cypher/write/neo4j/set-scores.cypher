// Note on each story its latest score, and what that saw.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $story[i]})
SET n.p_fake = $p_fake[i],
    n.caution = $caution[i],
    n.scored_by = $run[i],
    n.scored_on = $engagements[i],
    n.seen = $seen[i]
