// The time of the latest engagement that is not in the future.
// Returns: at int
MATCH (n:News) WHERE n.last_at <= $now RETURN max(n.last_at) AS at
