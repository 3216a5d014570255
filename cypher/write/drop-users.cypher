// Erase accounts and all their edges.
UNWIND $keys AS wanted
MATCH (u:User {key: wanted}) DETACH DELETE u
