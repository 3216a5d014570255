// Join stories to their sources.
COPY `FROM` FROM $rows
