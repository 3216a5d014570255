// How many engagements the stories' tallies come to; null with no stories.
// Returns: engagements int
MATCH (n:News) RETURN sum(n.engagements) AS engagements
