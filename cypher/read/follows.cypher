// Whom these users follow.
// Returns: follower text, followed text
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})-[:FOLLOWS]->(other:User)
RETURN u.key AS follower, other.key AS followed
