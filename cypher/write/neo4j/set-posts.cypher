// Replace posts.
UNWIND range(0, $last) AS i
MATCH (p:Post {key: $key[i]})
SET p.story = $story[i], p.post = $post[i], p.parent = $parent[i], p.answers = $answers[i], p.link = $link[i],
    p.kind = $kind[i], p.user = $user[i], p.at = $at[i], p.text = $text[i], p.title = $title[i],
    p.summary = $summary[i], p.url = $url[i], p.image_url = $image_url[i], p.domain = $domain[i],
    p.edition = $edition[i], p.deleted = $deleted[i]
