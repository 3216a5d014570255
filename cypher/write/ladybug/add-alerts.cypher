// Add delivered alerts.
COPY Alert FROM $rows
