// Have these stories matched again, and grouped again unless a person has placed them.
UNWIND $keys AS wanted MATCH (n:News {key: wanted}) SET n.matched = NULL;
UNWIND $keys AS wanted MATCH (n:News {key: wanted})-[t:TELLS]->(:Claim) WHERE t.`by` IS NULL DELETE t;
