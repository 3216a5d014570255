// Every score ever given, oldest first.
// Returns: run text, story text, p_fake float, caution text, engagements int, seen float, at float
MATCH (r:Run)-[s:SCORED]->(n:News)
RETURN r.key AS run, n.key AS story, s.p_fake AS p_fake, s.caution AS caution, s.engagements AS engagements,
       s.seen AS seen, r.started_at AS at
ORDER BY at, story
