// Add new domains.
COPY Domain FROM $rows
