// How many accounts does each pair of domains have in common, raw and for their sizes?
// Returns: domain text, other text, users int, other_users int, common int, jaccard float
// Returns: share_of_smaller float
MATCH (u:User)-[:ENGAGED]->(:News)-[:IN_DOMAIN]->(d:Domain)
WITH DISTINCT u, d.name AS name
WITH u, collect(name) AS names
UNWIND names AS a
UNWIND names AS b
// So far each account stands alone, with a, b.
WITH a, b, count(*) AS shared
WITH collect({a: a, b: b, shared: shared}) AS cells
// A domain's overlap with itself is its size.
UNWIND cells AS x
WITH cells, x WHERE x.a = x.b
UNWIND cells AS y
WITH cells, x, y WHERE y.a = y.b AND x.a < y.a
UNWIND cells AS z
WITH x.a AS domain, y.a AS other, x.shared AS users, y.shared AS other_users,
     max(CASE WHEN z.a = x.a AND z.b = y.a THEN z.shared ELSE 0 END) AS common
RETURN domain, other, users, other_users, common,
       1.0 * common / (users + other_users - common) AS jaccard,
       1.0 * common / CASE WHEN users < other_users THEN users ELSE other_users END AS share_of_smaller
ORDER BY common DESC, domain, other
