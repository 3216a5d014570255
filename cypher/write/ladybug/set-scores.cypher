// Note on each story its latest score, and what that saw.
LOAD FROM $rows
MATCH (n:News {key: story})
SET n.p_fake = p_fake,
    n.caution = caution,
    n.scored_by = run,
    n.scored_on = engagements,
    n.seen = seen
