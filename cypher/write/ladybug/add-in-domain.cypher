// Put stories in their domains.
COPY IN_DOMAIN FROM $rows
