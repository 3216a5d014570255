// Replace stories' content.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.title = title,
    n.text = text,
    n.url = url,
    n.image = image,
    n.image_url = image_url,
    n.published_at = published_at
