"""kill -9 at random moments of each kind of write. `python -m tests.crashes 100` is the long run, on both engines."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import polars as pl

from graphfnd import GraphfndError, Project
from graphfnd.graph import fingerprints
from tests import neo4j_server
from tests.helpers import contents, load_sample, sample, stories, traces

# The imports come first, so that the moment of the kill falls within the work itself.
CHILD = """
import sys
import pandas, graphfnd.detect.fusion.detector, graphfnd.jobs.running, graphfnd.workflows.keeping
import graphfnd.store.embedded, graphfnd.store.server
project = graphfnd.Project(sys.argv[1])
print("ready", flush=True)
"""
WORK = {
    "ingest": "project.ingest('table', engagements=project.folder / '../more.csv')",
    "ingest a little": "project.ingest('table', engagements=project.folder / '../few.csv'); "
    "project.query(cypher='RETURN 1')",  # It merges them with the rest.
    "label": "for n in range(200, 206): project.label(f'sample-{n}', 'fake'); print(f'sample-{n}', flush=True)",
    "train": "project.train()",
    "job": "project.run_job('daily')",
    "correct": "project.ingest('table', project.folder / '../corrected.csv')",
    "forget an account": "project.forget('account-399')",
    "forget a story": "project.forget(story='sample-199')",
    "restore": "project.restore(project.folder / '../other.zip', replace=True)",
}
ERASED = {
    "forget an account": (b"account-399", fingerprints(["own:account-399"]).tobytes()),
    "forget a story": (b"sample-199",),
}


def _start(project, kind):
    command = [sys.executable, "-c", CHILD + WORK[kind], project.folder]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert child.stdout.readline() == "ready\n"
    return child


def _state(project):
    scored = {story["id"]: round(story["p_fake"] or -1, 6) for story in project.triage(limit=1000)["stories"]}
    tables = contents(project, "users", "engagements", "corrections")
    kept = sorted((row["story"], row["field"], row["old"]) for row in tables.pop("corrections"))
    return tables, kept, stories(project), scored, project.stats()


def _prepare(scratch, encoder):
    """Two backups, of the project before any work and of another, and the files that the work reads."""
    (scratch / "graphfnd.toml").write_text(
        (f"encoder = '{encoder}'\n" if encoder else "") + "[jobs.daily]\ninbox = 'inbox'\nsettle_seconds = 0\n"
    )
    (scratch / "start").mkdir()
    project = Project(Path(shutil.copy(scratch / "graphfnd.toml", scratch / "start")).parent)
    load_sample(project)
    project.label("sample-239", "real")
    project.train()
    project.select(n=40)  # Fills the cache of vectors, so that no kill is spent on loading the encoder.
    project.backup(scratch / "start.zip")
    news, shares = sample()
    # Enough new accounts that the engine takes its bulk path, which recovers differently.
    more = pl.concat(shares.with_columns(user_id=pl.col("post_id") + f"-{copy}", post_id=None) for copy in range(8))
    more.write_csv(scratch / "more.csv")
    more[:300].write_csv(scratch / "few.csv")
    opposite = pl.col("label").replace({"fake": "real", "real": "fake"})
    news[:200].with_columns(opposite, pl.col("text") + " Updated.", domain=pl.lit("moved")).write_csv(
        scratch / "corrected.csv"
    )
    project.ingest("table", scratch / "corrected.csv", scratch / "more.csv")
    project.backup(scratch / "other.zip")


def _fresh(scratch, server):
    shutil.rmtree(folder := scratch / "project", ignore_errors=True)
    (folder / "inbox").mkdir(parents=True)
    shutil.copy(scratch / "graphfnd.toml", folder)
    shutil.copy(scratch / "more.csv", folder / "inbox")
    if server:
        server.wipe()
    (project := Project(folder, server and server.uri)).restore(scratch / "start.zip")
    return project


def run(scratch, kills, seed, encoder=None, server=None, kinds=tuple(WORK)):
    _prepare(scratch, encoder)
    undisturbed = {}
    for kind in kinds:
        with _fresh(scratch, server) as project, _start(project, kind) as child:
            began = time.monotonic()
            assert child.wait() == 0
            undisturbed[kind] = time.monotonic() - began, _state(project)

    chance, landed = random.Random(seed), Counter()
    while landed.total() < kills:
        kind = kinds[landed.total() % len(kinds)]
        seconds, expected = undisturbed[kind]
        with _fresh(scratch, server) as project:
            before = _state(project) if kind == "restore" else None
            with _start(project, kind) as child:
                time.sleep(delay := chance.random() * seconds)
                child.kill()
                acknowledged = child.stdout.read().split()
            if child.returncode:
                landed[kind] += 1
            else:  # It had already ended, so the next kill comes sooner.
                undisturbed[kind] = delay, expected
            try:
                labels = stories(project)
                assert labels["sample-239"]["label"] == "real"
                assert all(labels[id]["label"] == "fake" for id in acknowledged)
                assert project.explain("sample-0")["experts"]
                assert kind != "restore" or _state(project) in (before, expected)
            except GraphfndError as error:
                assert kind == "restore" and "`restore` again" in str(error), error
            exec(WORK[kind], {"project": project, "print": lambda *_, **__: None})
            assert _state(project) == expected, kind
            (project.folder / "inbox/more.csv").unlink(missing_ok=True)
            assert not traces(project, *ERASED.get(kind, ())), kind
    return landed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as embedded, tempfile.TemporaryDirectory() as shared:
        kills = int(sys.argv[1])
        print("Embedded, nothing was lost after:", dict(run(Path(embedded), kills // 2, seed=1)), flush=True)
        with neo4j_server.running() as server:
            os.environ["NEO4J_PASSWORD"] = server.password
            print("Neo4j, nothing was lost after:", dict(run(Path(shared), kills - kills // 2, seed=2, server=server)))
