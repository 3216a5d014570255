// Every story.
// Returns: key text, domain text, title text, text text, url text, image text, image_url text
// Returns: published_at int, engagements int, sharers int, first_at int, source text, quality float
MATCH (n:News)
OPTIONAL MATCH (n)-[:IN_DOMAIN]->(d:Domain)
OPTIONAL MATCH (n)-[:`FROM`]->(s:Source)
RETURN n.key AS key, d.name AS domain, n.title AS title, n.text AS text, n.url AS url, n.image AS image,
       n.image_url AS image_url, n.published_at AS published_at,
       n.engagements AS engagements, n.sharers AS sharers, n.first_at AS first_at, s.host AS source, s.quality AS quality
