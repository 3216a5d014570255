// Add new stories.
UNWIND range(0, $last) AS i
CREATE (:News {
  key: $key[i], namespace: $namespace[i], id: $id[i], title: $title[i], text: $text[i], url: $url[i],
  image: $image[i], image_url: $image_url[i], published_at: $published_at[i],
  engagements: $engagements[i], sharers: $sharers[i], first_at: $first_at[i], changed_at: $changed_at[i]
})
