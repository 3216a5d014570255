// Every user with a profile.
// Returns: key text, name text, description text, followers int, following int, posts int, verified bool
// Returns: created_at int, profile_at int
MATCH (u:User)
WHERE u.followers IS NOT NULL OR u.following IS NOT NULL OR u.posts IS NOT NULL OR u.verified IS NOT NULL
   OR u.created_at IS NOT NULL OR u.name IS NOT NULL OR u.description IS NOT NULL
RETURN u.key AS key, u.name AS name, u.description AS description, u.followers AS followers,
       u.following AS following, u.posts AS posts, u.verified AS verified, u.created_at AS created_at,
       u.profile_at AS profile_at
