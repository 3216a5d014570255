// Add what has happened to alerts.
COPY Alert FROM $rows
