// Make one story's verdicts another's.
MATCH (v:Verdict)-[old:ABOUT]->(:News {key: $story}), (heir:News {key: $heir})
DELETE old
CREATE (v)-[:ABOUT]->(heir)
