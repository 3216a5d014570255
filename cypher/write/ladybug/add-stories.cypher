// Add new stories.
COPY News FROM $rows
