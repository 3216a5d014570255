// What format 2 adds. Columns come last in their tables, as in schema/ladybug.cypher.
ALTER TABLE News ADD seen DOUBLE;
ALTER TABLE News ADD changed_at DOUBLE;
ALTER TABLE Verdict ADD added_at DOUBLE;
ALTER TABLE Verdict ADD rating STRING;
ALTER TABLE Verdict ADD note STRING;
ALTER TABLE Verdict ADD url STRING;
ALTER TABLE SCORED ADD seen DOUBLE;
ALTER TABLE User ADD profile_at INT64;
ALTER TABLE Graphfnd ADD restoring STRING;
ALTER TABLE Graphfnd ADD place STRING;
CREATE NODE TABLE Model(
  name STRING PRIMARY KEY, current BOOLEAN, turn INT64, recipe STRING, figures STRING, card STRING, edition STRING
);
CREATE NODE TABLE Correction(key STRING PRIMARY KEY, field STRING, old STRING, new STRING, at DOUBLE);
CREATE NODE TABLE Alias(name STRING PRIMARY KEY, domain STRING);
CREATE REL TABLE CORRECTS(FROM Correction TO News);
