// Add claims.
COPY Claim FROM $rows
