"""What both engines must do alike."""

import threading

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphfnd import Project
from graphfnd.errors import BusyError, InputError, StoreError
from graphfnd.project import workspace_of
from graphfnd.store import graphs
from tests.helpers import contents, emptied, engagements, load, load_sample, sample, small_graphs, stories


def test_totals_agree_with_pandas(either):
    load_sample(either)
    news, shares = (table.to_pandas() for table in sample())
    stats = either.stats()
    assert {name: stats[name] for name in ("news", "users", "engagements", "domains", "labelled")} == {
        "news": len(news),
        "users": shares.user_id.nunique(),
        "engagements": len(shares),
        "domains": news.domain.nunique(),
        "labelled": 200,
    }
    by_domain = pd.DataFrame(stats["coverage"]).groupby("domain").engagements.sum()
    assert (
        by_domain.to_dict() == shares.merge(news, left_on="news_id", right_on="id").groupby("domain").size().to_dict()
    )


def test_loading_twice_changes_nothing(either):
    load(either, *sample())
    before = contents(either)
    report = load(either, *sample())
    assert contents(either) == before
    assert not any(counts["added"] or counts["updated"] for counts in report.counts.values())
    assert report.counts["engagements"]["skipped"] == len(sample()[1])


def test_a_second_source_fills_gaps_and_keeps_what_it_corrects(either):
    load(either, engagements=[{"news_id": "1", "user_id": "ann", "post_id": "p"}, {"news_id": "1", "user_id": "bo"}])
    load(either, [{"id": "1", "title": "First title"}])
    report = load(
        either,
        [{"id": "1", "title": "Second title", "text": "Words", "label": "fake", "domain": "d"}],
        [
            {"news_id": "1", "user_id": "ann", "post_id": "p", "text": "Hm", "at": 1_700_000_000},
            {"news_id": "1", "user_id": "bo", "text": "Oh"},
        ],
    )
    story = stories(either)["1"]
    assert (story["title"], story["text"], story["label"], story["domain"]) == ("Second title", "Words", "fake", "d")
    assert [(row["text"], row["at"]) for row in engagements(either)] == [("Hm", 1_700_000_000), ("Oh", None)]
    assert report.corrections == [{"id": "1", "field": "title", "old": "First title", "new": "Second title"}]
    assert either.story("1")["first_at"] == 1_700_000_000


@settings(max_examples=5)
@given(small_graphs(), st.randoms())
def test_any_split_in_any_order_gives_the_same_graph(either, graph, random):
    load(emptied(either), *graph)
    whole, tallies = contents(either), either.stats()
    emptied(either)
    rows = [(table, row) for table in (0, 1) for row in graph[table] for _ in range(random.choice([1, 1, 2]))]
    random.shuffle(rows)
    for part in (rows[start::3] for start in range(3)):
        load(either, *([row for table, row in part if table == wanted] for wanted in (0, 1)))
    assert (contents(either), either.stats()) == (whole, tallies)


@settings(max_examples=6)
@given(st.lists(st.text(min_size=1, max_size=12), min_size=1, max_size=15))
def test_any_text_comes_back_as_given(either, texts):
    written = {
        f"00{number}:{text}]".replace("\r", ""): f"{{{text}'}}".replace("\r", "") for number, text in enumerate(texts)
    }
    load(emptied(either), [{"id": id, "text": text} for id, text in written.items()])
    assert {id: story["text"] for id, story in stories(either).items()} == written


def test_disagreeing_labels_leave_a_story_unlabelled(either):
    report = load(either, [{"id": "1", "text": "Words", "label": "fake"}, {"id": "1", "label": "real"}])
    assert stories(either)["1"]["label"] is None
    assert report.conflicts[0]["field"] == "label"


def test_verdicts_are_appended_and_a_persons_latest_stands(either):
    load(either, [{"id": "1", "text": "Words", "label": "fake"}])
    steps = [("real", "ann", "real"), ("cannot tell", "bo", "unsure"), ("undo", "bo", "real"), ("undo", "ann", "fake")]
    for label, by, standing in steps:
        either.label("1", label, by=by)
        load(either, [{"id": "1", "label": "fake"}])
        assert stories(either)["1"]["label"] == standing
    history = either.story("1")["verdicts"]
    assert [verdict["by"] for verdict in history] == ["ann", "bo", "bo", "ann", None]
    assert all(verdict["at"] for verdict in history[:4])


def test_the_same_id_in_two_namespaces_needs_the_namespace(either):
    for namespace in ("east", "west"):
        load(either, [{"id": "7", "text": f"From the {namespace}"}], namespace=namespace)
    with pytest.raises(InputError, match="east, west"):
        either.story("7")
    assert either.story("7", namespace="west")["text"] == "From the west"


def test_a_neighbourhood_holds_the_sharers_whole_histories(either):
    load_sample(either)
    shares = sample()[1].to_pandas()
    sharers = shares[shares.news_id == "sample-3"].user_id
    with workspace_of(either).store.reading() as session:
        graph = graphs.neighbourhood(session, ["own:sample-3"])
    assert graph.engagements.height == shares.user_id.isin(sharers).sum()
    assert set(graph.stories["id"]) == set(shares[shares.user_id.isin(sharers)].news_id)


def test_a_lock_has_one_holder(either):
    with workspace_of(either).store.exclusive("job-a"), Project(either.folder) as other:
        with pytest.raises(BusyError), workspace_of(other).store.exclusive("job-a"):
            pass
        with workspace_of(other).store.exclusive("job-b"):
            pass
    with workspace_of(either).store.exclusive("job-a"):
        pass


def test_writers_take_turns(either):
    def ingest():
        with Project(either.folder) as own:
            load(own, *sample())

    load(either, [{"id": "first", "text": "Words"}])
    writers = [threading.Thread(target=ingest) for _ in range(3)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(engagements(either)) == len(sample()[1])
    assert len(either.job_history(everything=True)) == 4


def test_a_newer_format_is_refused(either):
    with workspace_of(either).store.writing() as session:
        session.execute("MATCH (m:Graphfnd) SET m.version = 99", {})
    with pytest.raises(StoreError, match="newer graphfnd"):
        either.stats()
