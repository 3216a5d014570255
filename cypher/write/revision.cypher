// Note that stories, users or engagements have changed.
MATCH (m:Graphfnd) SET m.revision = $revision
