// Replace users' profiles.
UNWIND range(0, $last) AS i
MATCH (u:User {key: $key[i]})
SET u.name = $name[i],
    u.description = $description[i],
    u.followers = $followers[i],
    u.following = $following[i],
    u.posts = $posts[i],
    u.verified = $verified[i],
    u.created_at = $created_at[i],
    u.profile_at = $profile_at[i]
