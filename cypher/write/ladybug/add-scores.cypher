// Add a run's scores.
COPY SCORED FROM $rows
