// Erase one account and all its edges.
MATCH (u:User {key: $user}) DETACH DELETE u
