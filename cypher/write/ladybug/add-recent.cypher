// Add new engagements to the table of recent ones.
COPY RECENT FROM $rows
