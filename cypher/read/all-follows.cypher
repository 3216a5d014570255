// Every follow edge.
// Returns: follower text, followed text
MATCH (u:User)-[:FOLLOWS]->(other:User) RETURN u.key AS follower, other.key AS followed
