// Every rated site.
// Returns: host text, quality float
MATCH (s:Source) RETURN s.host AS host, s.quality AS quality
