// Add new domains.
UNWIND range(0, $last) AS i
CREATE (:Domain {name: $name[i]})
