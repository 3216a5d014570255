// Add new engagements.
COPY ENGAGED FROM $rows
