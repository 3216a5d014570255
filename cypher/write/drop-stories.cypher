// Erase stories, with their verdicts, corrections and edges.
UNWIND $keys AS wanted MATCH (v:Verdict)-[:ABOUT]->(:News {key: wanted}) DETACH DELETE v;
UNWIND $keys AS wanted MATCH (c:Correction)-[:CORRECTS]->(:News {key: wanted}) DETACH DELETE c;
UNWIND $keys AS wanted MATCH (n:News {key: wanted}) DETACH DELETE n;
