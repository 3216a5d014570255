// Remove the engagements of posts that have moved, changed or been deleted.
UNWIND range(0, $last) AS i
MATCH (:User {key: $user[i]})-[e:ENGAGED]->(:News {key: $story[i]})
WHERE e.post = $post[i]
DELETE e
