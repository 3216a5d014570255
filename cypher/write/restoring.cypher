// Say that a restore has begun, and of which kind, or with null that it has ended.
MATCH (m:Graphfnd) SET m.restoring = $kind
