// The embedded engine's tables. Bulk loads fill their columns by position.
CREATE NODE TABLE Graphfnd(key STRING PRIMARY KEY, version INT64, revision STRING, restoring STRING, place STRING);
CREATE NODE TABLE News(
  key STRING PRIMARY KEY, namespace STRING, id STRING,
  title STRING, text STRING, url STRING, image STRING, image_url STRING, published_at INT64,
  engagements INT64, sharers INT64, first_at INT64,
  label STRING, p_fake DOUBLE, caution STRING, scored_by STRING, scored_on INT64, seen DOUBLE, changed_at DOUBLE,
  last_at INT64, recent INT64, earlier INT64, suspicion DOUBLE, reason STRING, matched DOUBLE
);
CREATE NODE TABLE User(
  key STRING PRIMARY KEY, namespace STRING, id STRING,
  name STRING, description STRING, followers INT64, following INT64, posts INT64, verified BOOLEAN,
  created_at INT64, profile_at INT64
);
CREATE NODE TABLE Domain(name STRING PRIMARY KEY);
CREATE NODE TABLE Verdict(
  key STRING PRIMARY KEY, task STRING, label STRING, source STRING, `by` STRING, at DOUBLE, added_at DOUBLE,
  rating STRING, note STRING, url STRING
);
CREATE NODE TABLE Run(
  key STRING PRIMARY KEY, kind STRING, name STRING, model STRING, status STRING,
  started_at DOUBLE, seconds DOUBLE, details STRING
);
CREATE NODE TABLE Forgotten(key STRING PRIMARY KEY);
CREATE NODE TABLE Alert(key STRING PRIMARY KEY);
CREATE NODE TABLE Model(
  name STRING PRIMARY KEY, current BOOLEAN, turn INT64, recipe STRING, figures STRING, card STRING, edition STRING
);
CREATE NODE TABLE Correction(key STRING PRIMARY KEY, field STRING, old STRING, new STRING, at DOUBLE);
CREATE NODE TABLE Alias(name STRING PRIMARY KEY, domain STRING);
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
CREATE REL TABLE CORRECTS(FROM Correction TO News);
CREATE REL TABLE IN_DOMAIN(FROM News TO Domain);
CREATE REL TABLE ENGAGED(FROM User TO News, post STRING, parent STRING, kind STRING, at INT64, text STRING);
CREATE REL TABLE FOLLOWS(FROM User TO User);
CREATE REL TABLE ABOUT(FROM Verdict TO News);
CREATE REL TABLE SCORED(FROM Run TO News, p_fake DOUBLE, caution STRING, engagements INT64, seen DOUBLE);
