// Remove the claims that have no story left.
MATCH (c:Claim) WHERE NOT EXISTS { MATCH (:News)-[:TELLS]->(c) } DELETE c
