// Replace stories' content.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.title = $title[i],
    n.text = $text[i],
    n.url = $url[i],
    n.image = $image[i],
    n.image_url = $image_url[i],
    n.published_at = $published_at[i]
