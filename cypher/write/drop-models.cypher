// Take models off the list.
UNWIND $keys AS wanted
MATCH (m:Model {name: wanted}) DELETE m
