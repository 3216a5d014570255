// Add what has happened to alerts.
UNWIND range(0, $last) AS i
CREATE (:Alert {key: $key[i]})
