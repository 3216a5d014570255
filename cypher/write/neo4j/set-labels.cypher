// Note on each story the label that stands.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.label = $label[i]
