// Add former names of domains.
COPY Alias FROM $rows
