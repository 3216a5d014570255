// Add new users.
UNWIND range(0, $last) AS i
CREATE (:User {
  key: $key[i], namespace: $namespace[i], id: $id[i], name: $name[i], description: $description[i],
  followers: $followers[i], following: $following[i], posts: $posts[i], verified: $verified[i],
  created_at: $created_at[i], profile_at: $profile_at[i]
})
