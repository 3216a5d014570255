// Add the hashed keys of erased accounts.
COPY Forgotten FROM $rows
