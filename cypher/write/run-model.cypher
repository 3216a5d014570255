// Name the model behind a run's scores.
MATCH (r:Run {key: $key}) SET r.model = $model
