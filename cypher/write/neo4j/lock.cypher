// Make sure that the node behind a lock exists.
MERGE (:Lock {name: $name})
