// Mark the database as graphfnd's, in this format.
MERGE (m:Graphfnd {key: 'marker'}) SET m.version = $version
