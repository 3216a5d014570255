// Delete everything but the marker and the locks, in bounded transactions.
MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS;
MATCH (n) WHERE NOT n:Graphfnd AND NOT n:Lock CALL (n) { DELETE n } IN TRANSACTIONS;
