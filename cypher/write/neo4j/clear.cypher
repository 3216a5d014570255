// Delete everything but the marker, the locks and what was forgotten, in bounded transactions.
MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS;
MATCH (n) WHERE NOT n:Graphfnd AND NOT n:Lock AND NOT n:Forgotten CALL (n) { DELETE n } IN TRANSACTIONS;
