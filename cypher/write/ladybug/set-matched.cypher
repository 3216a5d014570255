// Note which edition of the fact-checks these stories were compared with.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.matched = edition
