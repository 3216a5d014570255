// Make these stories' scores stale, though nothing has arrived for them.
UNWIND $keys AS wanted
MATCH (n:News {key: wanted}) SET n.scored_on = NULL
