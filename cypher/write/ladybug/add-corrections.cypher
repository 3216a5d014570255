// Add corrections.
LOAD FROM $rows
MATCH (n:News {key: story})
CREATE (:Correction {key: key, field: field, old: old, new: new, at: at})-[:CORRECTS]->(n)
