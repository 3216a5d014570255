// Add engagements to the main table.
COPY ENGAGED FROM $rows
