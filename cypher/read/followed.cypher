// Which of these users follow someone or are followed.
// Returns: key text
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})-[:FOLLOWS]-(:User)
RETURN DISTINCT u.key AS key
