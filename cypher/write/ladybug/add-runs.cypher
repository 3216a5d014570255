// Add finished runs.
COPY Run FROM $rows
