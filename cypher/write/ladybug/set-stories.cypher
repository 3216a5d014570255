// Replace stories' content and tallies, which makes their scores stale.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.title = title,
    n.text = text,
    n.url = url,
    n.image = image,
    n.image_url = image_url,
    n.published_at = published_at,
    n.engagements = engagements,
    n.sharers = sharers,
    n.first_at = first_at,
    n.scored_on = NULL
