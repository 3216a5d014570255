// Replace fact-checks.
LOAD FROM $rows
MATCH (f:FactCheck {id: id})
SET f.claim = claim,
    f.title = title,
    f.rating = rating,
    f.publisher = publisher,
    f.url = url,
    f.published_at = published_at,
    f.wording = wording,
    f.added_at = added_at
