// How many stories there are.
// Returns: news int
MATCH (n:News) RETURN count(n) AS news
