// Add new posts.
COPY Post FROM $rows
