// Erase a story, with its verdicts, corrections and edges.
MATCH (v:Verdict)-[:ABOUT]->(:News {key: $story}) DETACH DELETE v;
MATCH (c:Correction)-[:CORRECTS]->(:News {key: $story}) DETACH DELETE c;
MATCH (n:News {key: $story}) DETACH DELETE n;
