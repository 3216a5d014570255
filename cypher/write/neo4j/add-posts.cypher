// Add new posts.
UNWIND range(0, $last) AS i
CREATE (:Post {
  key: $key[i], story: $story[i], post: $post[i], parent: $parent[i], answers: $answers[i], link: $link[i],
  kind: $kind[i], user: $user[i], at: $at[i], text: $text[i], title: $title[i], summary: $summary[i], url: $url[i],
  image_url: $image_url[i], domain: $domain[i], edition: $edition[i], deleted: $deleted[i]
})
