// Add former names of domains.
UNWIND range(0, $last) AS i
CREATE (:Alias {name: $name[i], domain: $domain[i]})
