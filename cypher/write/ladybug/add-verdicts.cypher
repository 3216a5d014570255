// Add new verdicts.
LOAD FROM $rows
MATCH (n:News {key: story})
CREATE (:Verdict {
  key: key, task: task, label: label, source: source, `by`: `by`, at: at, added_at: added_at,
  rating: rating, note: note, url: url
})-[:ABOUT]->(n)
