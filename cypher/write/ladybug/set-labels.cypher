// Note on each story the label that stands.
LOAD FROM $rows
MATCH (n:News {key: key})
SET n.label = label
