// One row if the table is there.
// Returns: name text
CALL show_tables() WHERE name = 'RECENT' RETURN name
