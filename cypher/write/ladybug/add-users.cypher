// Add new users.
COPY User FROM $rows
