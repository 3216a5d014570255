"""The figures of docs/claims.md: `python -m benchmarks.first_day DATA [NAME...]`, with the public sets in DATA."""

import csv
import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.timing import loaded
from graphfnd import Project
from graphfnd.errors import ModelError

_EVENTS = ("charliehebdo", "ferguson", "germanwings-crash", "ottawashooting", "sydneysiege")


def ranking(data, scratch):
    for name in ("fakenewsnet", "fakenewsnet-2017"):
        truth = _truth(data, scratch, name)
        listed = _listed(_unlabelled(data, scratch / f"{name}-day-one", name, truth), truth)
        for (domain,), own in listed.group_by("domain", maintain_order=True):
            shared = own.filter(pl.col("sharers") > 0)
            print(f"{name} {domain}: AUC {_auc(own):.1f}; {_auc(shared):.1f} on those with sharers", flush=True)


def curve(data, scratch, counts=(0, 10, 20, 30, 50, 100, 200)):
    """PolitiFact. Half of it is listed, and labels come from the other half in a random order."""
    for name, seeds in (("fakenewsnet", 2), ("fakenewsnet-2017", 3)):
        truth, found = _truth(data, scratch, name), {}
        for seed in range(seeds):
            own = truth.filter(domain="politifact").sort("id").sample(fraction=1, shuffle=True, seed=seed)
            tested, pool = own[: own.height // 2], own[own.height // 2 :]
            project = _unlabelled(data, scratch / f"{name}-{seed}", name, truth)
            for count in (count for count in counts if count <= pool.height):
                if count:
                    pool[:count].select("id", "label").write_csv(scratch / "labels.csv")
                    project.label(scratch / "labels.csv")
                    try:
                        project.train()
                    except ModelError:  # Too few, as yet.
                        assert count < 50
                found.setdefault(count, []).append(_auc(_listed(project, tested, "politifact")))
        print(
            f"{name} politifact:", ", ".join(f"{count}: {np.mean(own):.1f}" for count, own in found.items()), flush=True
        )


def matching(data, scratch):
    folder = data / "factchecks/clef2020"
    checks = pl.DataFrame(_rows(folder / "verified_claims.docs.tsv")[1:], ["id", "claim", "title"], orient="row")
    letters = {id: re.sub(r"\W", "", claim.lower()) for id, claim, _ in checks.rows()}
    for part in ("train", "dev"):
        right = {}
        for tweet, _, check, _ in _rows(folder / part / "tweet-vclaim-pairs.qrels"):
            right.setdefault(tweet, set()).add(letters[check])
        tweets = [row for row in _rows(folder / part / "tweets.queries.tsv")[1:] if row[0] in right]
        pl.DataFrame(tweets, ["id", "text"], orient="row").write_csv(scratch / "tweets.csv")
        checks.write_csv(scratch / "checks.csv")
        (project := Project(scratch / part)).ingest("table", scratch / "tweets.csv")
        project.ingest("factchecks", scratch / "checks.csv")
        found = pl.from_pandas(project.match(n=20))
        found = found.with_columns(
            hit=pl.Series([letters[check] in right[id] for id, check in found["id", "factcheck"].rows()])
        )
        rank, sure = pl.col("hit").head(5).arg_true().min() + 1, pl.col("confident")
        each = found.group_by("id").agg(
            reciprocal_rank=(1 / rank).fill_null(0),
            confident=sure.first(),
            confident_and_right=(sure & pl.col("hit")).first(),
            confident_without_it=sure.filter(~pl.col("hit")).any(),
        )
        print(part, {column.name: round(column.sum() / len(tweets), 3) for column in each.drop("id")}, flush=True)


def false_alarms(data, scratch):
    """Reddit's posts are of 2024 and 2025, and CLEF's fact-checks end in 2020, so hardly any match is right."""
    (project := Project(scratch / "reddit")).ingest("posts", data / "posts/reddit-posts.csv")
    checks = data / "factchecks/clef2020/verified_claims.docs.tsv"
    project.ingest("factchecks", checks, columns={"id": "1", "claim": "vclaim"})
    listed = project.detect()
    print(f"{listed['factcheck'].count()} of {len(listed):,} Reddit stories have a confident match", flush=True)


def claims(data, scratch):
    """B-cubed over each event's annotated rumours, with all of PHEME in one project."""
    files = data.glob("pheme-veracity/**/rumours/*/annotation.json")
    annotated = [(path.parent.name, json.loads(path.read_bytes()).get("category")) for path in files]
    found = pl.from_pandas(loaded(data, scratch, "pheme-veracity").claims()).filter(pl.col("domain").is_in(_EVENTS))
    found = found.join(pl.DataFrame(annotated, ["id", "annotated"], orient="row").drop_nulls(), on="id")
    both = pl.len().over("domain", "claim", "annotated")
    each = found.select(
        "domain", precision=both / pl.len().over("domain", "claim"), recall=both / pl.len().over("domain", "annotated")
    )
    by_event = each.group_by("domain").mean().sort("domain")
    print(by_event, by_event.drop("domain").mean(), flush=True)


def _truth(data, scratch, name):
    text = "MATCH (n:News)-[:IN_DOMAIN]->(d:Domain) RETURN n.id AS id, d.name AS domain, n.label AS label"
    return pl.from_pandas(loaded(data, scratch, name).query(cypher=text)).drop_nulls()


def _unlabelled(data, folder, name, truth):
    (project := Project(folder)).ingest("fakenewsnet", data / name, without_labels=set(truth["domain"]))
    project.ingest("sources", data / "source-ratings/domain_pc1.csv", columns={"quality": "pc1"})
    return project


def _listed(project, truth, domain=None):
    return (
        pl.from_pandas(project.detect(domain)[["id", "sharers"]])
        .with_row_index("place")
        .join(truth, on="id")
        .sort("domain")
    )


def _auc(listed):
    return 100 * roc_auc_score(listed["label"] == "real", listed["place"])


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


if __name__ == "__main__":
    figures = {figure.__name__: figure for figure in (ranking, curve, matching, false_alarms, claims)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or figures:
            figures[name](Path(sys.argv[1]).absolute(), Path(scratch))
