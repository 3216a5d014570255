// Change sites' ratings.
LOAD FROM $rows
MATCH (s:Source {host: host})
SET s.quality = quality
