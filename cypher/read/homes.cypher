// The story of each of these posts.
// Returns: key text, story text
UNWIND $keys AS wanted
MATCH (p:Post {key: wanted})
RETURN p.key AS key, p.story AS story
