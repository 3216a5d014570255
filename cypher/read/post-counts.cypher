// How many posts each story has. One whose posts are all deleted has no node.
// Returns: key text, posts int
MATCH (p:Post) RETURN p.story AS key, count(p) AS posts
