// Note how suspect these stories are with no model, and why.
UNWIND range(0, $last) AS i
MATCH (n:News {key: $key[i]})
SET n.suspicion = $suspicion[i],
    n.reason = $reason[i]
