// One row unless there are no posts.
// Returns: key text
MATCH (p:Post) RETURN p.key AS key LIMIT 1
