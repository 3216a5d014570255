// What has happened to alerts; store/alerts.py explains the keys.
// Returns: key text
MATCH (a:Alert) RETURN a.key AS key
