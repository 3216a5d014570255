// Add claims.
UNWIND range(0, $last) AS i
CREATE (:Claim {id: $id[i]})
