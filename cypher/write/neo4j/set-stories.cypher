// Replace stories' content and tallies, which makes their scores stale.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.title = $title[i],
    n.text = $text[i],
    n.url = $url[i],
    n.image = $image[i],
    n.image_url = $image_url[i],
    n.published_at = $published_at[i],
    n.engagements = $engagements[i],
    n.sharers = $sharers[i],
    n.first_at = $first_at[i],
    n.scored_on = NULL
