// What has one account engaged with, latest first?
// $user (user): the account
// Returns: story text, domain text, label text, kind text, at int, post text, headline text, text text
MATCH (u:User {key: $user})-[e:ENGAGED]->(n:News)
OPTIONAL MATCH (n)-[:IN_DOMAIN]->(d:Domain)
RETURN n.key AS story, d.name AS domain, n.label AS label, e.kind AS kind, e.at AS at, e.post AS post,
       left(coalesce(n.title, n.text), 140) AS headline, e.text AS text
ORDER BY coalesce(at, -1) DESC, story, kind, coalesce(post, '')
