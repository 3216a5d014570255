// Replace fact-checks.
UNWIND range(0, $last) AS i
MATCH (f:FactCheck {id: $id[i]})
SET f.claim = $claim[i],
    f.title = $title[i],
    f.rating = $rating[i],
    f.publisher = $publisher[i],
    f.url = $url[i],
    f.published_at = $published_at[i],
    f.wording = $wording[i],
    f.added_at = $added_at[i]
