// Take a lock until the transaction ends.
MATCH (l:Lock {name: $name}) SET l.held = true REMOVE l.held
