// Add new follow edges.
COPY FOLLOWS FROM $rows
