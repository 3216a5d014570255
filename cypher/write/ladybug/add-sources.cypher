// Add rated sites.
COPY Source FROM $rows
