// Change sites' ratings.
UNWIND range(0, $last) AS i
MATCH (s:Source {host: $host[i]})
SET s.quality = $quality[i]
