// Take these stories out of their domains.
UNWIND $keys AS wanted
MATCH (n:News {key: wanted})-[e:IN_DOMAIN]->(:Domain)
DELETE e
