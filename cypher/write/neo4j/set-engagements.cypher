// Fill gaps in stored engagements.
UNWIND range(0, $last) AS i
MATCH (:User {key: $user[i]})-[e:ENGAGED]->(:News {key: $story[i]})
WHERE e.post = $post[i]
   OR e.post IS NULL AND $post[i] IS NULL AND e.kind = $kind[i]
      AND (e.at = $at[i] OR e.at IS NULL AND $at[i] IS NULL)
SET e.parent = $parent[i], e.at = $at[i], e.text = $text[i]
