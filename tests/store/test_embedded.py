import os
import subprocess
import sys
import threading
import time

import pytest

from graphfnd import Project
from graphfnd import sample as made_up
from graphfnd.errors import StoreError
from graphfnd.project import workspace_of
from tests import crashes
from tests.helpers import as_if_large, contents, load, load_sample, sample, stories, write


def test_reading_creates_nothing(tmp_path):
    (tmp_path / "graphfnd.toml").touch()
    assert Project(tmp_path).stats()["news"] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["graphfnd.toml"]


def test_verdicts_outlive_the_engines_file(project):
    load_sample(project)
    project.label("sample-230", "fake", by="ann")
    before = contents(project)
    (project.folder / "graph.lbug").write_bytes(b"damaged" * 1000)
    with pytest.raises(StoreError, match="move it away"):
        project.stats()
    (project.folder / "graph.lbug").unlink()
    assert stories(project)["sample-230"]["label"] == "fake"
    load_sample(project)
    assert contents(project) == before


def test_a_torn_journal_line_is_dropped_and_the_next_verdict_is_kept(project):
    load(project, [{"id": "1", "text": "One"}, {"id": "2", "text": "Two"}])
    project.label("1", "fake")
    with (project.folder / "verdicts.jsonl").open("a") as journal:
        journal.write('{"version": 1, "verdicts": [{"key": "ab')
    project.label("2", "real")
    (project.folder / "graph.lbug").unlink()
    assert {id: story["label"] for id, story in stories(project).items()} == {"1": "fake", "2": "real"}


def test_a_verdict_does_not_wait_for_a_long_reader(project):
    load(project, [{"id": "1", "text": "One"}])
    with workspace_of(Project(project.folder)).store.reading():
        project.label("1", "fake")
        assert project.story("1")["label"] == "fake"
        assert project.triage(status="fake")["total"] == 1
    assert stories(project)["1"]["label"] == "fake"


def test_reads_in_a_row_open_the_file_once_and_see_every_write_from_elsewhere(project, monkeypatch, tmp_path):
    load(project, [{"id": "0", "text": "Words"}])
    store, file = workspace_of(project).store, project.folder / "graph.lbug"
    command = [sys.executable, "-m", "graphfnd", "--project", project.folder]

    def read():
        with store.reading() as session:
            return session._connection.database, session.read("read/stories").height

    monkeypatch.setattr("graphfnd.store.spare._SHORT_SECONDS", 600)
    with store.reading_often():
        for number in (1, 2):
            assert (first := read()) == read() and first[1] == number
            before = file.stat()
            table = write(tmp_path / "a.csv", f"id,text\n{number},Words\n")
            subprocess.run([*command, "ingest", "table", table], check=True)
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # As where a file's time is coarse.
        database, count = read()
    assert count == 3 and database.is_closed and read()[0].is_closed


def test_a_reader_never_sees_half_a_write(project):
    load(project, [{"id": "first", "text": "Words"}])
    writer = threading.Thread(target=load, args=[Project(project.folder), *sample()])
    writer.start()
    seen = set()
    while writer.is_alive():
        stats = project.stats()
        seen.add((stats["news"], stats["users"]))
        time.sleep(0.01)
    assert seen and seen <= {(1, 0), (241, sample()[1]["user_id"].n_unique())}


@pytest.mark.parametrize("size", [0, 1 << 30], ids=["in a transaction", "in a draft"])
def test_a_failed_bulk_load_leaves_the_graph_as_it_was(project, size):
    load_sample(project)
    before = contents(project)
    with pytest.raises(StoreError), workspace_of(project).store.writing(size) as session:
        edges = session.read_each("read/engagements", ["own:sample-1"])
        for rows in (edges, edges.with_columns(user="post")):
            with session.gathering("add-engagements") as waiting:
                waiting.add(rows)
    assert contents(project) == before and not list(project.folder.glob(".*"))


def test_a_large_load_keeps_what_was_there_and_a_killed_one_changes_nothing(new_project, tmp_path, monkeypatch):
    small, large = new_project(), new_project()
    news, shares = sample()
    for project in (small, large):
        load(project, news[:100], shares[::2])
        project.label("sample-1", "unsure", by="ann")
    shares.write_parquet(tmp_path / "shares.parquet")
    crash = """
import os, sys, graphfnd, graphfnd.store.embedded, graphfnd.store.merge
graphfnd.store.embedded._LARGE_LOAD = 0
graphfnd.store.merge.touch = lambda *_: os._exit(9)
graphfnd.Project(sys.argv[1]).ingest("table", engagements=sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", crash, large.folder, tmp_path / "shares.parquet"]).returncode == 9
    assert contents(large, "users", "engagements") == contents(small, "users", "engagements")

    expected = load(small, news, shares).counts
    as_if_large(monkeypatch, part_bytes=50_000)
    # The engine takes the names of the waiting files as part of a query.
    (tmp_path / "it's here").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "it's here"))
    assert load(large, news, shares).counts == expected
    assert contents(large, "stories", "users", "engagements") == contents(small, "stories", "users", "engagements")
    assert stories(large) == stories(small) and not list(large.folder.glob(".*"))


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux resource limits")
def test_it_opens_under_an_address_space_limit(project):
    load_sample(project)
    command = f"ulimit -v 16000000; exec {sys.executable} -m graphfnd --project {project.folder} stats"
    assert "240" in subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux resource limits")
def test_a_write_with_no_room_fails_cleanly_and_loses_nothing(project, tmp_path):
    """A limit on file size fails writes as a full disk does, and needs no privileges."""
    load(project, [{"id": "1", "text": "One"}])
    project.label("1", "fake")
    before = contents(project)
    sample()[1].write_csv(tmp_path / "engagements.csv")
    room = (project.folder / "graph.lbug").stat().st_size // 1024
    ingest = (
        f"{sys.executable} -m graphfnd --project {project.folder} ingest table --engagements {tmp_path}/engagements.csv"
    )
    result = subprocess.run(["bash", "-c", f"ulimit -f {room}; exec {ingest}"], capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert contents(project, "verdicts") == {"verdicts": before["verdicts"]}
    project.ingest("table", engagements=tmp_path / "engagements.csv")
    assert project.stats()["engagements"] == len(sample()[1])


@pytest.mark.parametrize("checkpoint_began", [False, True])
def test_a_crash_between_a_bulk_commit_and_its_checkpoint(project, tmp_path, checkpoint_began):
    load(project, [{"id": "1", "text": "One"}])
    before = contents(project)
    made_up.make(stories=300, users=80_000, sharers=200)[1].write_parquet(tmp_path / "many.parquet")
    crash = """
import functools, os, sys, ladybug, graphfnd, graphfnd.store.embedded as embedded
ladybug.Database = functools.partial(ladybug.Database, auto_checkpoint=False)
execute, copied = embedded.EmbeddedSession.execute, []
def or_crash(self, text, given):
    copied.append("COPY ENGAGED" in text)
    os._exit(9) if text == "CHECKPOINT" and any(copied) else execute(self, text, given)
embedded.EmbeddedSession.execute = or_crash
graphfnd.Project(sys.argv[1]).ingest("table", engagements=sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", crash, project.folder, tmp_path / "many.parquet"]).returncode == 9
    if checkpoint_began:
        (project.folder / "graph.lbug.shadow").write_bytes(bytes(4096))
    # In a process of its own, because the fault this guards against is a segmentation fault.
    subprocess.run([sys.executable, "-m", "graphfnd", "--project", project.folder, "stats"], check=True)
    assert contents(project) == before


def test_kills_at_random_moments_lose_nothing(tmp_path, encoder):
    assert crashes.run(tmp_path, kills=2, seed=0, encoder=encoder, kinds=("ingest", "label")).total() == 2
