// The posts of these users.
// Returns: key text, story text
MATCH (p:Post) WHERE p.user IN $keys RETURN p.key AS key, p.story AS story
