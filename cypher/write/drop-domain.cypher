// Remove a domain and its edges.
MATCH (d:Domain {name: $name}) DETACH DELETE d
