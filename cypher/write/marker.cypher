// Mark the database as graphfnd's.
MERGE (m:Graphfnd {key: 'marker'})
ON CREATE SET m.version = $version, m.revision = ''
