// Add the list of models.
COPY Model FROM $rows
