// Part these stories from their sources.
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})-[e:`FROM`]->(:Source)
DELETE e
