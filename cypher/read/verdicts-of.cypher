// The verdicts on these stories.
// Returns: key text, story text, task text, label text, source text, by text, at float, added_at float
// Returns: rating text, note text, url text
UNWIND $keys AS wanted
MATCH (v:Verdict)-[:ABOUT]->(n:News {key: wanted})
RETURN v.key AS key, n.key AS story, v.task AS task, v.label AS label, v.source AS source, v.`by` AS `by`,
       v.at AS at, v.added_at AS added_at, v.rating AS rating, v.note AS note, v.url AS url
