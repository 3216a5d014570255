// The users with these keys.
// Returns: key text, name text, description text, followers int, following int, posts int, verified bool
// Returns: created_at int, profile_at int
UNWIND $keys AS wanted
MATCH (u:User {key: wanted})
RETURN u.key AS key, u.name AS name, u.description AS description, u.followers AS followers,
       u.following AS following, u.posts AS posts, u.verified AS verified, u.created_at AS created_at,
       u.profile_at AS profile_at
