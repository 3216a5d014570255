// Note on each story its latest score, and how many engagements it had then.
LOAD FROM $rows
MATCH (n:News {key: story})
SET n.p_fake = p_fake,
    n.caution = caution,
    n.scored_by = run,
    n.scored_on = engagements
