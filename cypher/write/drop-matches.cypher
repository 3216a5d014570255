// Remove these stories' matches.
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})-[m:MATCHES]->(:FactCheck)
DELETE m
