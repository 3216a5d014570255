// Add rated sites.
UNWIND range(0, $last) AS i
CREATE (:Source {host: $host[i], quality: $quality[i]})
