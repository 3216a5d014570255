// How many engagements it holds.
// Returns: engagements int
MATCH (:User)-[e:RECENT]->(:News) RETURN count(e) AS engagements
