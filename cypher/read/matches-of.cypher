// The fact-check that each of these stories surely matches.
// Returns: key text, factcheck text, rating text, publisher text, check_url text, similarity float
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})-[m:MATCHES]->(f:FactCheck)
RETURN n.key AS key, f.id AS factcheck, f.rating AS rating, f.publisher AS publisher, f.url AS check_url,
       m.similarity AS similarity
