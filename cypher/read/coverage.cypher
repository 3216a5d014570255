// By domain and label, how many stories have each kind of evidence.
// Returns: domain text, label text, news int, with_text int, with_image int, with_times int
// Returns: with_sharers int, engagements int
MATCH (n:News)
OPTIONAL MATCH (n)-[:IN_DOMAIN]->(d:Domain)
RETURN d.name AS domain, n.label AS label, count(n) AS news,
       sum(CASE WHEN n.text IS NULL AND n.title IS NULL THEN 0 ELSE 1 END) AS with_text,
       sum(CASE WHEN n.image IS NULL THEN 0 ELSE 1 END) AS with_image,
       sum(CASE WHEN n.first_at IS NULL AND n.published_at IS NULL THEN 0 ELSE 1 END) AS with_times,
       sum(CASE WHEN n.sharers > 0 THEN 1 ELSE 0 END) AS with_sharers,
       sum(n.engagements) AS engagements
