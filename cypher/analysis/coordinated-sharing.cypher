// Which accounts repeatedly share the same stories within seconds of each other?
// $seconds = 10: how close in time
// $stories = 3: on how many stories at least
// $examples = 10: how many pairs of posts `graphfnd query` lists for a link
// Returns: user text, other text, stories int
// As Cypher this suits small graphs. `graphfnd query` finds the same links with arrays, and adds each
// link's group and the posts behind it.
MATCH (u:User)-[e:ENGAGED]->(n:News)<-[f:ENGAGED]-(v:User)
WHERE u.key < v.key AND abs(e.at - f.at) <= $seconds AND e.kind <> 'reply' AND f.kind <> 'reply'
WITH u.key AS user, v.key AS other, count(DISTINCT n.key) AS stories
WHERE stories >= $stories
RETURN user, other, stories
ORDER BY stories DESC, user, other
