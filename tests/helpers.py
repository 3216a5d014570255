"""Made-up data for the tests, and ways to load it and read it back."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
import pytest
from hypothesis import strategies as st
from PIL import Image

from graphfnd import Project
from graphfnd import sample as made_up
from graphfnd.project import workspace_of
from graphfnd.store import tables
from graphfnd.workflows import reviewing

# Enough training to tell that a network learns, and no more.
QUICK = {
    "fusion": {},
    "mmht": {"epochs": 4, "members": 1, "width": 32, "learning_rate": 0.004, "content_dropout": 0.3},
    "adose": {"first_epochs": 3, "round_epochs": 1, "last_epochs": 2, "steps": 10, "width": 32, "learning_rate": 0.003},
}


def only_on(engine):
    """For a slow test of logic that both engines share, where others cover the same queries on the second."""
    return pytest.mark.parametrize("either", [engine], indirect=True)


@cache
def sample():
    return made_up.make(stories=240, users=400, sharers=15, seed=1)


def load(project, news=None, engagements=None, **options):
    """Ingest tables given as polars frames or lists of dicts."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = {}
        for name, rows in (("news", news), ("engagements", engagements)):
            if rows is not None and len(rows):
                paths[name] = [Path(scratch, f"{name}.parquet")]
                pl.DataFrame(rows, infer_schema_length=None).write_parquet(paths[name][0])
        return project.ingest("table", *paths.get("news", []), engagements=paths.get("engagements"), **options)


def load_sample(project, unlabelled=None):
    """By default the last 40 stories have no label. Returns every story's true label by id."""
    news, engagements = sample()
    hidden = pl.int_range(pl.len()) >= 200 if unlabelled is None else unlabelled
    load(project, news.with_columns(label=pl.when(~hidden).then("label")), engagements)
    return dict(news.select("id", "label").rows())


def as_if_large(monkeypatch, part_bytes=400):
    """Small loads take the path of large ones: spilled, merged in parts, and copied into a draft one by one."""
    monkeypatch.setattr("graphfnd.spool.PART_BYTES", part_bytes)
    monkeypatch.setattr("graphfnd.store.embedded._LARGE_LOAD", 0)
    monkeypatch.setattr("graphfnd.store.embedded_session._POOL_BYTES_PER_ROW", 1 << 50)


def contents(project, *names):
    """The stored tables as sorted rows, fit for comparing two projects."""
    found = {name: [] for name in names or ("stories", "users", "engagements", "follows", "verdicts")}
    with workspace_of(project).store.reading() as session:
        for name, rows in tables.dump(session):
            if name in found:
                found[name] += rows.drop("added_at", strict=False).to_dicts()
    return {name: sorted(rows, key=repr) for name, rows in found.items()}


def stories(project):
    rows = project.query(cypher="MATCH (n:News) RETURN n.key AS key, n.label AS label")
    labels = dict(pl.from_pandas(rows).rows())
    return {
        row["key"].partition(":")[2]: row | {"label": labels[row["key"]]}
        for row in contents(project, "stories")["stories"]
    }


def engagements(project):
    return contents(project, "engagements")["engagements"]


def emptied(project):
    store = workspace_of(project).store
    with store.refilling(None):
        pass
    store.rewrite_journal(lambda verdicts: verdicts.clear())
    return project


def configure(project, toml):
    with (project.folder / "graphfnd.toml").open("a") as file:
        file.write(toml)
    return Project(project.folder)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def picture(path, seed=0, tint=(0, 0, 0)):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 100, (40, 60, 3)) + tint
    Image.fromarray(pixels.astype(np.uint8)).save(path, "JPEG")
    return path


def picture_of(project, id):
    return (reviewing.picture(workspace_of(project), id) or [None])[0]


@contextmanager
def days_ago(days):
    now = time.time
    with mock.patch("time.time", lambda: now() - days * 86_400):
        yield


@contextmanager
def running(command, **options):
    """A process that a failing test does not wait for."""
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def die_in(project, function, work):
    """Do `work`, which is Python about `project`, in a process that dies on reaching `module:function`."""
    module, _, name = function.partition(":")
    script = f"import os, sys, graphfnd, {module}\n{module}.{name} = lambda *_, **__: os._exit(9)\n"
    script += f"project = graphfnd.Project(sys.argv[1])\n{work}"
    assert subprocess.run([sys.executable, "-c", script, project.folder]).returncode == 9


def traces(project, *signs):
    """The project's files that hold any of these bytes. A backup that a restore made is the user's to delete."""
    files = [path for path in project.folder.rglob("*") if path.is_file() and not path.match("replaced-*.zip")]
    return [path for path in files if any(sign in path.read_bytes() for sign in signs)]


def wait_until(condition, seconds=30):
    """For what a server does once it notices that a connection has died."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def assert_refused(result, *phrases):
    """A failure is one line on stderr that names the cause."""
    assert result.exit_code == 1
    assert len(result.stderr.strip().splitlines()) == 1, result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


@st.composite
def small_graphs(draw):
    """A few stories and accounts, dense enough that accounts meet and posts fall seconds apart."""
    news = [
        {
            "id": f"s{number}",
            "text": f"Story number {number}",
            "domain": draw(st.sampled_from(["a", "b", "c", "a", "b", None])),
            "label": draw(st.sampled_from(["fake", "real", "fake", None])),
        }
        for number in range(draw(st.integers(3, 8)))
    ]
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    engagements = [
        {
            "news_id": news[random.integers(len(news)) if number else 0]["id"],
            "user_id": f"u{random.integers(7) if number else 0}",
            "post_id": f"p{number}",
            "kind": str(random.choice(["post", "repost", "repost", "reply"])),
            "at": None if random.random() < 0.1 else 1_700_000_000 + int(random.choice([30, 9000]) * random.random()),
        }
        for number in range(draw(st.integers(20, 70)))
    ]
    return news, engagements
