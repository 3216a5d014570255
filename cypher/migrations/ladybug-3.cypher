// What format 3 adds.
CREATE NODE TABLE Post(
  key STRING PRIMARY KEY, story STRING, post STRING, parent STRING, answers STRING, link STRING, kind STRING,
  user STRING, at INT64, text STRING, title STRING, summary STRING, url STRING, image_url STRING, domain STRING,
  edition INT64, deleted BOOLEAN
);
CREATE NODE TABLE Claim(id STRING PRIMARY KEY);
CREATE NODE TABLE Source(host STRING PRIMARY KEY, quality DOUBLE);
CREATE NODE TABLE FactCheck(
  id STRING PRIMARY KEY, claim STRING, title STRING, rating STRING, publisher STRING, url STRING,
  published_at INT64, wording INT64, added_at DOUBLE
);
CREATE REL TABLE TELLS(FROM News TO Claim, wording INT64, `by` STRING);
CREATE REL TABLE MATCHES(FROM News TO FactCheck, similarity DOUBLE);
CREATE REL TABLE `FROM`(FROM News TO Source);
ALTER TABLE News ADD last_at INT64;
ALTER TABLE News ADD recent INT64;
ALTER TABLE News ADD earlier INT64;
ALTER TABLE News ADD suspicion DOUBLE;
ALTER TABLE News ADD reason STRING;
ALTER TABLE News ADD matched DOUBLE;
