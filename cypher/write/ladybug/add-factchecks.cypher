// Add fact-checks.
COPY FactCheck FROM $rows
