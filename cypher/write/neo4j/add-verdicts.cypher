// Add new verdicts.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $story[i]})
CREATE (:Verdict {
  key: $key[i], task: $task[i], label: $label[i], source: $source[i], by: $by[i], at: $at[i],
  added_at: $added_at[i], rating: $rating[i], note: $note[i], url: $url[i]
})-[:ABOUT]->(n)
