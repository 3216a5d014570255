// Join stories to their claims.
COPY TELLS FROM $rows
