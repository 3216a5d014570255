// Add finished runs.
UNWIND range(0, $last) AS i
CREATE (:Run {
  key: $key[i], kind: $kind[i], name: $name[i], model: $model[i], status: $status[i],
  started_at: $started_at[i], seconds: $seconds[i], details: $details[i]
})
