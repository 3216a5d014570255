// Add the hashed keys of erased accounts.
UNWIND range(0, $last) AS i
CREATE (:Forgotten {key: $key[i]})
