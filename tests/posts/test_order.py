"""Posts come in any order, are edited and deleted, and stories are judged and forgotten meanwhile."""

import json
import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphfnd.project import workspace_of
from graphfnd.records import POSTS, TEXT, frame
from graphfnd.store import threads
from tests.helpers import as_if_large, configure, contents, emptied, engagements, load, stories, traces, write
from tests.posts import exports
from tests.posts.exports import LINK, at_uri, jetstream, lines, tweet

EVERYTHING = ("stories", "users", "engagements", "posts")


@pytest.fixture
def add(tmp_path):
    def ingest(project, *records, **options):
        return project.ingest("posts", write(tmp_path / "posts.jsonl", lines(records)), **options)

    return ingest


def conversation(seed):
    """Tweets with links, missing parents, circles, edits and deletions; and each living tweet's story, by a walk."""
    draw, records, parents, links = random.Random(seed), [], {}, {}
    for id in range(1, 31):
        kind = draw.choice(["post", "reply", "reply", "repost", "quote"])
        parents[id] = None if kind == "post" else draw.choice([draw.randint(1, id), draw.randint(1, 36)])
        links[id] = draw.choice([None, None, "a", "b"])
        link = links[id] and f"https://{draw.choice(['', 'www.'])}news.example/{links[id]}"
        records.append(
            tweet(id, draw.randint(1, 8), kind, parents[id], f"Words {id}", link, draw.choice([None, f"T{id}"]))
        )
    edited, *deleted = draw.sample([id for id in parents if "retweeted_status" not in records[id - 1]], 4)
    records += [{"delete": {"status": {"id": id}}} for id in deleted]
    records.append(tweet(40, 1, text="Edited") | {"edit_history": {"edit_tweet_ids": [str(edited), "40"]}})
    parents |= {edited: 40, 40: None}

    def story(id, path=()):
        if id in path:
            return min(map(str, path[path.index(id) :]))
        return story(parents[id], (*path, id)) if parents.get(id) else links.get(id) or str(id)

    return records, {str(id): story(id) for id in parents if id not in (edited, *deleted)}


def tallies(project):
    return project.query(cypher="MATCH (n:News) RETURN n.key AS k, n.engagements, n.sharers, n.first_at ORDER BY k")


@pytest.mark.parametrize(("seed", "either"), [(0, "neo4j"), (1, "embedded"), (2, "embedded")], indirect=["either"])
def test_any_split_in_any_order_gives_the_same_graph_and_loses_no_verdict(seed, either, new_project, add):
    records, wanted = conversation(seed)
    add(whole := new_project(), *records)
    urls = {row["key"]: row["url"] for row in stories(whole).values()}
    named = {key: url[-1] if key.startswith("link:") else key.partition(":")[2] for key, url in urls.items()}
    assert {row["post"]: named[row["story"]] for row in engagements(whole)} == wanted
    assert set(named.values()) == set(wanted.values())

    random.Random(seed).shuffle(records)
    judged = {}
    for start in range(0, len(records), 9):
        add(either, *records[start : start + 9])
        row = next(row for row in engagements(either) if row["post"] in wanted and row["post"] not in judged)
        either.label(row["story"].partition(":")[2], "fake", by=row["post"], note=row["post"])
        judged[row["post"]] = None
    assert contents(either, *EVERYTHING) == contents(whole, *EVERYTHING)
    assert tallies(either).equals(tallies(whole))
    homes = {row["post"]: row["story"] for row in engagements(whole)}
    assert {row["note"]: row["story"] for row in contents(either)["verdicts"]} == {post: homes[post] for post in judged}
    assert {row["key"] for row in stories(either).values() if row["label"]} == {homes[post] for post in judged}


@given(st.integers(), st.integers(0, 34))
def test_what_is_known_of_a_post_does_not_depend_on_which_copies_met_first(seed, cut):
    draw = random.Random(seed)
    copies = frame(
        POSTS,
        (
            {name: draw.choice([None, "a", "b", "cc"]) for name, kind in POSTS.items() if kind == TEXT}
            | {"key": draw.choice("vwxyz"), "edition": draw.randint(0, 2), "deleted": draw.random() < 0.05}
            for _ in range(34)
        ),
    )
    in_turn = threads.combined(pl.concat([copies[cut:].reverse(), threads.combined(copies[:cut])]))
    assert in_turn.sort("key").equals(threads.combined(copies).sort("key"))


def test_a_load_merged_in_parts_gives_the_same_graph(new_project, add, monkeypatch):
    records, _ = conversation(7)
    add(whole := new_project(), *records)
    as_if_large(monkeypatch)
    monkeypatch.setattr("graphfnd.ingest.posts.reader._POSTS_PER_FRAME", 12)
    add(parts := new_project(), *records)
    assert contents(parts, *EVERYTHING) == contents(whole, *EVERYTHING)


def test_by_thread_each_first_post_is_a_story(project, add):
    add(project, tweet(1, 1, link=LINK), tweet(2, 2, text="Others", link=LINK), tweet(3, 1, "reply", 2), by="thread")
    assert {id: (row["text"], row["url"]) for id, row in stories(project).items()} == {
        "1": ("Words", LINK),
        "2": ("Others", LINK),
    }
    assert {row["post"]: row["story"] for row in engagements(project)} == {
        "1": "twitter:1",
        "2": "twitter:2",
        "3": "twitter:2",
    }


@pytest.mark.parametrize("step", [1, -1])
def test_a_streams_edits_and_deletions_apply_whichever_comes_first(step, project, add):
    events = [
        *map(jetstream, (11, 12, 13, 15)),
        jetstream(11, "update", later=5, text="No link after all", embed=None),
        jetstream(12, "delete"),
        jetstream(13, "delete"),
    ]
    for part in (events[:4], events[4:])[::step]:
        add(project, *part)
    assert {id: (row["title"], row["text"]) for id, row in stories(project).items()} == {
        at_uri(11): (None, "No link after all")
    }
    assert [row["post"] for row in engagements(project)] == [at_uri(11), at_uri(15)]
    assert "Salt" not in str(contents(project, "posts"))


def test_the_other_streams_delete_and_edit_too(project, add):
    toots = [exports.status(*post) for post in exports.THREAD[:2]]
    edit = toots[0] | {"card": None, "content": "<p>One</p><p>Two</p>", "edited_at": exports.iso(99)}
    events = [{"event": "status.update", "payload": json.dumps(edit)}, {"event": "delete", "payload": "12"}]
    add(project, *events, *toots, tweet(1, 1), {"data": {"delete": {"tweet": {"id": "1"}}}})
    assert [row["text"] for row in stories(project).values()] == ["One\nTwo"]
    assert len(engagements(project)) == 1


def test_a_tables_correction_outlasts_later_posts(project, add):
    add(project, tweet(1, 1, text="The dam has broken"))
    load(project, [{"id": "1", "text": "The dam has broken, it says", "domain": "dams"}], namespace="twitter")
    add(project, tweet(1, 1, text="The dam has broken"), tweet(2, 2, "reply", 1))
    assert [(row["text"], row["domain"]) for row in stories(project).values()] == [
        ("The dam has broken, it says", "dams")
    ]


def test_a_verdict_finds_its_story_after_the_graphs_file_is_lost(project, add):
    add(project, tweet(2, 2, "reply", 1))
    project.label("1", "fake")
    add(project, tweet(1, 1, link=LINK))
    (project.folder / "graph.lbug").unlink()
    add(project, tweet(2, 2, "reply", 1), tweet(1, 1, link=LINK))
    assert [(row["url"], row["label"]) for row in stories(project).values()] == [(LINK, "fake")]


def test_a_merge_into_neo4j_that_was_cut_short_is_mended_by_repeating_it(neo4j, new_project, add, monkeypatch):
    records, _ = conversation(1)
    add(whole := new_project(), *records)
    project = new_project(neo4j)
    for stop in ("drop-engagements", "set-posts"):
        add(project, *records[::2])
        with workspace_of(project).store.reading() as session, monkeypatch.context() as patch:
            real = type(session).load
            patch.setattr(type(session), "load", lambda own, name, rows: [real(own, name, rows), 1 / (name != stop)])  # noqa: B023
            with pytest.raises(ZeroDivisionError):
                add(project, *records[1::2])
        add(project, *records[1::2])
        assert contents(project, *EVERYTHING) == contents(whole, *EVERYTHING), stop
        assert tallies(project).equals(tallies(whole))
        emptied(project)


def test_a_forgotten_account_takes_its_words_along_also_from_a_backup(either, add, tmp_path):
    first = tweet(1, 771, text="Secret words", link=LINK)
    add(either, first, tweet(2, 2, text="Open words", link=LINK), tweet(3, 771, text="Secret too"))
    either.backup(tmp_path / "backup.zip")
    either.forget("771")
    for step in (lambda: add(either, first), lambda: either.restore(tmp_path / "backup.zip", replace=True)):
        step()
        assert [row["text"] for row in stories(either).values()] == ["Open words"]
        assert [row["post"] for row in contents(either, "posts")["posts"]] == ["2"]
        assert not traces(either, b"Secret", b"name771")


def test_a_forgotten_accounts_words_leave_the_reports(project, add):
    project = configure(project, "[jobs.daily]\n")
    add(project, tweet(1, 771, text="Secret words", link=LINK), tweet(3, 771, text="Secret too"))
    add(project, tweet(4, 2, text="Open words"), tweet(5, 771, "reply", 4))
    report = project.run_job("daily").report
    reports = [report, report.with_suffix(".csv")]
    assert all(words in file.read_text() for file in reports for words in ("Secret words", "Secret too"))
    project.forget("771")
    assert not traces(project, b"Secret") and all("Open words" in file.read_text() for file in reports)


def test_a_file_of_verdicts_follows_a_post_into_the_story_that_it_has_joined(project, add, tmp_path):
    add(project, tweet(2, 2, "reply", 1))
    assert list(stories(project)) == ["1"]
    batch = write(tmp_path / "batch.csv", "id,key,label\n1,twitter:1,fake\n")
    add(project, tweet(1, 1, link=LINK))
    assert project.label(batch)["recorded"] == 1
    assert [(row["url"], row["label"]) for row in stories(project).values()] == [(LINK, "fake")]


def test_a_forgotten_story_stays_away_with_its_late_replies(either, add):
    add(either, tweet(1, 1, link=LINK), tweet(2, 2, "reply", 1), tweet(9, 9))
    either.forget(story=either.story(LINK)["id"])
    add(either, tweet(1, 1, link=LINK), tweet(3, 3, "reply", 2), tweet(4, 4, link=LINK))
    assert list(stories(either)) == ["9"]
    assert [row["post"] for row in contents(either, "posts")["posts"]] == ["9"]
