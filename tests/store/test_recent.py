"""Engagements that wait in the embedded engine's table of recent ones are part of the graph like any others."""

import random
import re

import polars as pl
import pytest
from hypothesis import given, settings

from graphfnd.project import workspace_of
from graphfnd.records import ENGAGEMENTS, frame
from graphfnd.store import queries, recent
from tests.analysis import answers
from tests.helpers import contents, die_in, emptied, engagements, load, sample, small_graphs, traces

BY_TYPE = "MATCH (:User)-[e]->(:News) RETURN label(e) AS type, count(*) AS edges"


def waiting(project):
    with workspace_of(project).store.reading() as session:
        return session.read("recent/count").item() if recent.exists(session) else 0


@pytest.fixture
def in_two(project):
    """The sample, of which every twentieth engagement came later."""
    news, shares = sample()
    load(project, news, shares.filter(pl.int_range(pl.len()) % 20 > 0))
    load(project, None, shares[::20])
    assert waiting(project) == len(shares[::20])
    return project


@settings(max_examples=3)
@given(small_graphs())
def test_named_queries_see_them(project, monkeypatch, graph):
    news, shares = graph
    news = [*news, {"id": "x", "text": "X", "domain": "a"}, {"id": "y", "text": "Y", "domain": "b"}]
    load(emptied(project), news, shares[1::2])
    with monkeypatch.context() as patch:
        patch.setattr(recent, "_LARGEST_SHARE", 2)
        load(project, None, shares[::2])
    answers.compare(project, answers.joined(news, shares), story="s0", user="u0", domain="a", other="b")
    assert waiting(project) == len(shares[::2])


def test_they_are_merged_once_they_pass_a_tenth_of_all(project, new_project):
    news, shares = sample()
    shares = shares.sample(2300, shuffle=True, seed=0)
    load(project, news, shares[:2000])
    counts = []
    for start in range(2000, 2300, 75):
        load(project, None, shares[start - 10 : start + 75])
        counts.append(waiting(project))
    load(whole := new_project(), news, shares)
    assert counts == [75, 150, 0, 75] and contents(project) == contents(whole)


def test_a_users_own_cypher_finds_only_the_documented_graph(in_two):
    before = contents(in_two)
    assert in_two.query(cypher=BY_TYPE).values.tolist() == [["ENGAGED", len(sample()[1])]]
    assert waiting(in_two) == 0 and contents(in_two) == before


def test_it_does_in_a_read_only_folder_too(in_two, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, *_, **__: not str(path).startswith(str(in_two.folder)))
    assert in_two.query(cypher=BY_TYPE).values.tolist() == [["ENGAGED", len(sample()[1])]] and waiting(in_two)


def test_a_merge_that_is_killed_loses_nothing(in_two):
    before = contents(in_two)
    die_in(in_two, "graphfnd.store.embedded_session:EmbeddedSession.load_parts", f"project.query(cypher={BY_TYPE!r})")
    assert waiting(in_two) and contents(in_two) == before


def test_a_forgotten_account_leaves_no_trace_in_them(in_two):
    load(in_two, None, [{"news_id": "sample-0", "user_id": "latecomer", "kind": "reply", "text": "Private words"}])
    others = [row for row in engagements(in_two) if row["user"] != "own:latecomer"]
    in_two.forget("latecomer")
    assert engagements(in_two) == others and not traces(in_two, b"latecomer", b"Private words")


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_changes_in_few_sessions_agrees_with_a_dict(in_two, seed):
    draw, store = random.Random(seed), workspace_of(in_two).store
    expected = {row["post"]: row for row in engagements(in_two)}
    keys = sorted({row["story"] for row in expected.values()})
    for turn in range(4):
        with store.writing() as session:
            for step in range(8):
                # The newest are the likeliest to be recent, and the oldest never are.
                posts = list(expected)
                rows = [expected[post] for post in draw.sample([*posts[:60], *posts[-60:]], 40)]
                match draw.choice(["add", "add", "set", "drop", "settle"]):
                    case "add":
                        rows = [row | {"post": f"{turn}-{step}-{number}"} for number, row in enumerate(rows)]
                        with session.gathering("add-engagements") as added:
                            added.add(frame(ENGAGEMENTS, rows))
                    case "set":
                        rows = [row | {"text": f"Edit {turn}-{step}"} for row in rows]
                        session.load("set-engagements", frame(ENGAGEMENTS, rows))
                    case "drop":
                        session.load("drop-engagements", frame(ENGAGEMENTS, rows).select("user", "story", "post"))
                        while rows:
                            del expected[rows.pop()["post"]]
                    case "settle":
                        recent.settle(session)
                expected |= {row["post"]: row for row in rows}
                assert session.read_each("read/engagements", keys).height == len(expected)
        assert engagements(in_two) == sorted(expected.values(), key=repr)


def test_every_query_names_engagements_in_the_way_that_is_widened():
    texts = [path.read_text() for path in queries._ROOT.rglob("*.cypher") if path.parent.name != "neo4j"]
    assert set(re.findall(r":\s*ENGAGED.", "".join(texts))) == {":ENGAGED]"}
