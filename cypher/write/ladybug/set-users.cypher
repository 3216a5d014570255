// Replace users' profiles.
LOAD FROM $rows
MATCH (u:User {key: key})
SET u.name = name,
    u.description = description,
    u.followers = followers,
    u.following = following,
    u.posts = posts,
    u.verified = verified,
    u.created_at = created_at,
    u.profile_at = profile_at
