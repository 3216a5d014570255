// Add a run's scores.
UNWIND range(0, $last) AS i
MATCH (r:Run {key: $run[i]})
MATCH (n:News {key: $story[i]})
CREATE (r)-[:SCORED {p_fake: $p_fake[i], caution: $caution[i], engagements: $engagements[i], seen: $seen[i]}]->(n)
