// Note how suspect these stories are with no model, and why.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.suspicion = suspicion,
    n.reason = reason
