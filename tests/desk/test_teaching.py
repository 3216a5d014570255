"""Several people judging at once."""

import re

import pytest

from graphfnd.project import workspace_of
from graphfnd.workflows.teaching import Queue
from tests.desk.desks import client_for, words
from tests.helpers import days_ago, load


@pytest.fixture
def three(project):
    texts = ["The harbour wall gave way", "Ballots were counted twice in ward nine", "A new inhaler is on sale"]
    load(project, [{"id": str(n), "text": text, "domain": "ab"[n // 2]} for n, text in enumerate(texts)])
    return project


def test_a_held_story_outlasts_a_second_tab_and_a_restart_and_a_skipped_one_returns(three):
    queue = Queue(workspace_of(three))
    held = queue.next_for("ann", "a")
    assert queue.next_for("ann", "b") == "own:2"
    queue = Queue(workspace_of(three))
    other = queue.next_for("bob", "a")
    assert {held, other} == {"own:0", "own:1"} and queue.next_for("ann", "a") == held
    assert queue.next_for("cy", None) is None
    with days_ago(-1):
        first = queue.next_for("cy", "a")
        queue.skip("cy", "a", first)
        second = queue.next_for("cy", "a")
        assert {first, second} == {held, other}
        three.label(second.removeprefix("own:"), "real")
        assert queue.next_for("cy", "a") == first


def test_overruling_shows_their_verdict_first_and_undo_takes_back_all_of_mine(three):
    client = client_for(three, "ann")

    def answer(word, **more):
        return client.post(
            "/teach", data={"key": "own:0", "answer": word, "domain": "b", **more}, follow_redirects=False
        )

    three.label("0", "real", by="bob", note="I rang the harbour")
    asked = answer("fake")
    assert asked.status_code == 409 and "I rang the harbour" in words(asked) and three.story("0")["label"] == "real"
    seen = re.search(r'name="overrules" value="(\w+)"', asked.text)[1]
    assert answer("fake", overrules=seen).is_redirect and three.story("0")["label"] == "fake"
    answer("unsure")
    three.label("0", "real", by="cy")
    assert "You said cannot tell" in words(client.get("/teach?domain=b&last=own:0"))
    assert answer("fake", overrules=seen).status_code == 409

    three.label("0", "undo", by="cy")
    answer("undo")
    assert three.story("0")["label"] == "real"


def test_a_refused_verdict_keeps_what_was_typed(three):
    form = {"id": "0", "namespace": "own", "label": "fake", "note": "A long note", "url": "ftp://a.example"}
    page = client_for(three, "ann").post("/story", data=form)
    assert page.status_code == 400 and "A long note</textarea>" in page.text and not three.story("0")["verdicts"]
