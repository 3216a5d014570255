"""Lists, pages, jobs and `detect` give one answer."""

import re

import polars as pl
import pytest

from graphfnd.detect import scoring
from graphfnd.project import workspace_of
from graphfnd.records import VERDICTS, conform
from graphfnd.store import verdicts
from tests.desk.desks import client_for
from tests.helpers import configure, load, load_sample, only_on, sample


def lists(project):
    project.run_job("daily")
    reported = pl.read_csv(project.folder / "reports/daily-latest.csv")["id"].to_list()
    triaged = [story["id"] for story in project.triage(limit=1000)["stories"]]
    assert reported == triaged == project.detect().id.tolist()
    return set(reported)


def stale(project):
    return {story["id"]: story["stale"] for story in project.triage(limit=1000)["stories"] if story["stale"]}


def test_unchecked_means_the_same_everywhere(either):
    load_sample(either)
    project = configure(either, "[jobs.daily]\n")
    project.train(holdout=0.2)
    unlabelled, before = {f"sample-{number}" for number in range(200, 240)}, lists(project)
    held_out = sorted(before - unlabelled)
    assert len(held_out) == 40 and unlabelled < before and "held out" in client_for(project).get("/?limit=80").text
    for id, label in (("sample-200", "cannot tell"), ("sample-201", "fake"), (held_out[0], "real")):
        project.label(id, label)
    assert lists(project) == before - {"sample-200", "sample-201", held_out[0]}
    assert set(project.select(n=500).id) <= unlabelled - {"sample-200", "sample-201"}
    project.label("sample-200", "undo")
    assert "sample-200" in lists(project)


@only_on("embedded")
def test_everything_follows_the_task_of_the_current_model(either):
    news, shares = sample()
    load(either, news, shares)
    # Every story is labelled for the default task, and the other way round for veracity, where 40 are unverified.
    label = pl.when(pl.int_range(pl.len()) < 200).then(pl.col("label").replace({"fake": "real", "real": "fake"}))
    veracity = news.select(
        key="id", story="own:" + pl.col("id"), task=pl.lit("veracity"), label=label.fill_null("unsure")
    )
    with workspace_of(either).store.writing() as session:
        verdicts.apply(session, conform(veracity, VERDICTS))
    project = configure(either, "[jobs.daily]\n")
    project.train(task="veracity")
    assert lists(project) == set(news["id"][200:])

    client = client_for(project, "ann")
    client.post("/story", data={"id": "sample-200", "namespace": "own", "label": "fake"})
    client.post("/teach", data={"key": "own:sample-201", "answer": "fake"})
    client.post("/api/verdicts", json={"id": "sample-202", "label": "fake"})
    project.label("sample-203", "fake")
    assert lists(project) == set(news["id"][204:])
    assert {project.story(id)["verdicts"][0]["task"] for id in news["id"][200:204]} == {"veracity"}
    for row in project.user("account-0")["history"][-5:]:
        assert row["label"] == project.story(row["id"])["label"] == veracity.filter(key=row["id"])["label"].item()


@only_on("embedded")
def test_a_list_and_a_page_that_differ_say_why(either):
    truth = load_sample(either)
    either.train()
    listed = either.detect().set_index("id").p_fake
    assert not stale(either) and either.explain("sample-210")["listed"] is None

    either.train(settings={"experts": "replies"})
    assert set(stale(either).values()) == {"another model"} and either.triage()["due"] == 40
    id = max(listed.index[:10], key=lambda id: abs(either.explain(id)["p_fake"] - listed[id]))
    assert either.explain(id)["listed"] == {"p_fake": listed[id], "why": "another model"}
    assert "score from another model" in client_for(either).get("/").text
    page = client_for(either).get(f"/story?id={id}")
    assert re.search(r"Triage shows \d+, which came from another model", page.text)
    either.rollback()
    assert not stale(either)

    load(either, [{"id": "new", "title": "A short note"}], [{"news_id": "new", "user_id": f"u{n}"} for n in range(9)])
    either.detect()
    fakes = [id for id, label in truth.items() if label == "fake"][:20]
    load(either, engagements=[{"news_id": id, "user_id": f"u{n}"} for id in fakes for n in range(9)])
    assert either.explain("new")["listed"]["why"] == "older records of its sharers"


@pytest.mark.parametrize(
    "late",
    [
        {"news": [{"id": "new", "text": "The body came later."}]},
        {"engagements": [{"news_id": "new", "user_id": "account-1", "post_id": "p", "text": "Its words came later."}]},
        {"engagements": [{"news_id": "new", "user_id": "account-2"}]},
    ],
    ids=["text", "a gap in an engagement", "an engagement"],
)
@only_on("neo4j")
def test_a_score_is_not_fresh_for_what_arrived_while_it_was_worked_out(either, monkeypatch, late):
    load_sample(either)
    load(either, [{"id": "new", "title": "A title"}], [{"news_id": "new", "user_id": "account-1", "post_id": "p"}])
    project = configure(either, "[jobs.daily]\n")
    project.train()
    with monkeypatch.context() as patch:
        score = scoring._score
        patch.setattr(scoring, "_score", lambda *given: load(either, **late) and score(*given))
        project.detect()
    assert stale(project) == {"new": "older data"}
    assert project.run_job("daily").counts["scored"] == 1 and not stale(project)


def test_a_score_is_not_fresh_for_engagements_dated_after_it(project):
    load_sample(project)
    load(project, engagements=[{"news_id": "sample-210", "user_id": "account-1", "at": "2199-01-01"}])
    project.train()
    project.detect()
    assert stale(project) == {"sample-210": "older data"}
