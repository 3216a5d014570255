// What format 3 adds.
CREATE NODE TABLE Post(
  key STRING PRIMARY KEY, story STRING, post STRING, parent STRING, answers STRING, link STRING, kind STRING,
  user STRING, at INT64, text STRING, title STRING, summary STRING, url STRING, image_url STRING, domain STRING,
  edition INT64, deleted BOOLEAN
);
