// The posts of these users.
// Returns: key text, story text, answers text
MATCH (p:Post) WHERE p.user IN $keys RETURN p.key AS key, p.story AS story, p.answers AS answers
