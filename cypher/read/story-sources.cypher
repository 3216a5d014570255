// Every story's link, and the rated site that it is joined to.
// Returns: key text, url text, source text
MATCH (n:News)
OPTIONAL MATCH (n)-[:`FROM`]->(s:Source)
RETURN n.key AS key, n.url AS url, s.host AS source
