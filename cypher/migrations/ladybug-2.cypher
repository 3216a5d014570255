// The columns that format 2 adds. They come last in their tables, as in schema/ladybug.cypher.
ALTER TABLE News ADD seen DOUBLE;
ALTER TABLE News ADD changed_at DOUBLE;
ALTER TABLE Verdict ADD added_at DOUBLE;
ALTER TABLE SCORED ADD seen DOUBLE;
