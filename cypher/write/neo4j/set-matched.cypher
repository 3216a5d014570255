// Note which edition of the fact-checks these stories were compared with.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.matched = $edition[i]
