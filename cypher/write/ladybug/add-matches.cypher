// Join stories to the fact-checks that they match.
COPY MATCHES FROM $rows
