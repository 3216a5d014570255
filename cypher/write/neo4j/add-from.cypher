// Join stories to their sources.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
MATCH (s:Source {host: $host[i]})
CREATE (n)-[:`FROM`]->(s)
