// Add corrections.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $story[i]})
CREATE (:Correction {key: $key[i], field: $field[i], old: $old[i], new: $new[i], at: $at[i]})-[:CORRECTS]->(n)
