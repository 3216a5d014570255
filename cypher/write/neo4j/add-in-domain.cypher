// Put stories in their domains.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
MATCH (d:Domain {name: $domain[i]})
CREATE (n)-[:IN_DOMAIN]->(d)
