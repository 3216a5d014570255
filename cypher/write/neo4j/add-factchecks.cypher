// Add fact-checks.
UNWIND range(0, $last) AS i
CREATE (:FactCheck {
  id: $id[i], claim: $claim[i], title: $title[i], rating: $rating[i], publisher: $publisher[i],
  url: $url[i], published_at: $published_at[i], wording: $wording[i], added_at: $added_at[i]
})
