import hashlib
import json
import logging
import re
import time
import unicodedata
from email.utils import formatdate

import polars as pl
import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack

from graphfnd.jobs import alerts, delivery, notify, webhook
from graphfnd.project import workspace_of
from graphfnd.settings import Job, Receiver
from graphfnd.store import questions
from graphfnd.store.runs import Run
from tests.helpers import days_ago, load

HOOKED = Job(webhook=Receiver("HOOK"))
LOUD = "@everyone <!channel> <@U1> <at>Bo</at> *b* _i_ ~s~ `c` ||x|| [a](http://e.test) :tada: #town\n> q"
ALERT = {"job": "daily", "key": "k", "id": "my_id", "domain": "@here", "p_fake": 0.97, "caution": None, "sharers": 3}
ALERT |= {"headline": LOUD, "url": "https://news.test/@everyone/_a_)*?b=1"}


@pytest.fixture
def send(project, receiver):
    """Runs a job's alerts for stories of these ids. Returns the ids that were posted, and the run's errors."""
    load(project, [{"id": id, "text": f"Story {id}"} for id in "abcd"] + [{"id": "e", "text": None}])
    with workspace_of(project).viewing() as (session, viewpoint):
        statuses = questions.statuses(session, viewpoint)

    def run(ids, job=HOOKED, quiet=False, **changes):
        scored = pl.DataFrame({"key": [f"own:{id}" for id in ids]}).join(statuses, on="key", maintain_order="left")
        scored = scored.with_columns(p_fake=0.95, quiet=quiet, **changes)
        receiver.calls.clear()
        alerts.send(workspace_of(project).store, job, record := Run("job", "daily"), scored)
        return "".join(body.get("id", "?") for *_, body in receiver.calls), " ".join(record.errors)

    return run


def test_a_claim_alerts_once_and_neither_a_repeat_nor_a_story_with_no_text_does(send):
    assert send("ab", claim=pl.lit("one"))[0] == "a"
    assert send("cab", claim=pl.lit("one"))[0] == ""
    assert send("d", checked_as=pl.lit("fake"))[0] == ""
    assert send("ed")[0] == "d"


def test_a_refused_story_blocks_no_other_and_is_given_up_aloud(send, receiver):
    receiver.rule = lambda body: {"a": (302, {"Location": "/login"}), "b": 400}.get(body["id"], 200)
    assert [send("abc")[0] for _ in range(2)] == ["abc", "ab"]
    assert send("abc")[1].count("given up") == 2
    assert send("abc") == ("", "")


def test_a_receiver_that_refuses_everything_or_is_not_set_loses_nothing(send, receiver, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HOOK")
        assert "later run: 3" in send("abc")[1]
    receiver.rule = lambda _: 302
    for _ in range(3):
        assert "check the address" in send("abc", quiet=True)[1]
    receiver.rule = lambda _: 200
    assert send("abcd", quiet=True) == ("abc", "")


def test_a_kill_repeats_only_the_alert_under_way_and_keys_are_as_released(send, receiver, monkeypatch):
    post = webhook._send
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):

        def die_at_c(*arguments):
            if arguments[-1]["id"] == "c":
                patch.setattr(alerts.Ledger, "add", lambda *_: None)  # A dead process writes nothing more.
                raise KeyboardInterrupt
            return post(*arguments)

        patch.setattr(webhook, "_send", die_at_c)
        send("abcd")
    assert send("abcd") == ("cd", "")
    assert receiver.calls[0][1] == hashlib.sha256(b"daily\nown:c").hexdigest()[:32]


def test_a_trickling_answer_is_cut_off_and_its_story_goes_last(send, receiver, monkeypatch):
    receiver.rule = lambda body: "trickle" if body["id"] == "a" else 200
    with monkeypatch.context() as patch:
        patch.setattr(delivery, "ANSWER_SECONDS", 0.1)
        assert "no answer" in send("ab")[1]
    receiver.rule = lambda _: 200
    assert send("ab") == ("ba", "")


def test_retry_after_is_obeyed_within_a_run_and_across_runs(send, receiver, monkeypatch):
    monkeypatch.setattr(time, "sleep", (slept := []).append)
    receiver.answers += [(429, {"Retry-After": "7"}), 200, (503, {"Retry-After": formatdate(time.time() + 3600)})]
    assert send("ab")[0] == "aab" and 7 in slept
    posted, errors = send("ab")
    assert not posted and "pause" in errors
    with days_ago(-0.05):
        assert send("ab") == ("b", "")


@pytest.fixture
def chats(receiver, monkeypatch):
    monkeypatch.setattr(NotifySlack, "webhook_url", receiver.address)
    monkeypatch.setattr(NotifyDiscord, "notify_url", receiver.address)
    return {"slack": "slack://T1/B2/s3cret", "discord": "discord://123/s3cret"}


@pytest.mark.parametrize("service", ["slack", "discord"])
def test_story_text_stays_text_in_a_chat(chats, receiver, service):
    with notify.connected(chats[service]) as post:
        assert post(ALERT) is None
    body = receiver.calls[0][2]
    text = body["content"] if service == "discord" else body["attachments"][0]["text"]
    assert not re.search(r"[@<>*~`|\[#]|\b_|:tada:|http://", text) and "my_id" in text and "97%" in json.dumps(body)
    assert LOUD.replace("\n", " ") in unicodedata.normalize("NFKC", text)
    assert text.endswith("https://news.test/%40everyone/%5Fa%5F%29%2A?b=1")


def test_each_receiver_has_its_own_record_and_no_error_shows_an_address(send, chats, receiver, monkeypatch, capfd):
    job = Job(webhook=Receiver("HOOK"), notify=[Receiver("CHAT"), Receiver("TYPO"), Receiver("CHAT_2", 0.99)])
    for name, address in {"CHAT": chats["discord"], "CHAT_2": chats["discord"], "TYPO": "slak://s3cret"}.items():
        monkeypatch.setenv(name, address)
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()])
    receiver.answers += [200, (302, {"Location": "/login"})]
    posted, errors = send("a", job)
    assert posted == "a?" and "CHAT refused the alert for a (status 302)" in errors and "TYPO" in errors
    assert "s3cret" not in errors + capfd.readouterr().err
    assert [send("a", job)[0] for _ in range(2)] == ["?", ""]
