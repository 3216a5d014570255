"""kill -9 at random moments of ingest, label, train and a job. `python -m tests.crashes 100` is the long run."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import polars as pl

from graphfnd import Project
from graphfnd.project import workspace_of
from graphfnd.store import tables
from tests.helpers import load_sample, sample, stories

# The imports come first, so that the moment of the kill falls within the work itself.
CHILD = """
import sys
import pandas, graphfnd.detect.fusion.detector, graphfnd.jobs.running, graphfnd.store.embedded
project = graphfnd.Project(sys.argv[1])
print("ready", flush=True)
"""
WORK = {
    "ingest": "project.ingest('table', engagements=project.folder / 'more.csv')",
    "label": "for n in range(200, 206): project.label(f'sample-{n}', 'fake'); print(f'sample-{n}', flush=True)",
    "train": "project.train()",
    "job": "project.run_job('daily')",
}


def _start(folder, kind):
    child = subprocess.Popen([sys.executable, "-c", CHILD + WORK[kind], folder], stdout=subprocess.PIPE, text=True)
    assert child.stdout.readline() == "ready\n"
    return child


def _state(folder):
    project = Project(folder)
    scored = {story["id"]: round(story["p_fake"] or -1, 6) for story in project.triage(limit=1000)["stories"]}
    with workspace_of(project).store.reading() as session:
        parts = [(name, rows) for name, rows in tables.dump(session) if name in ("users", "engagements")]
    return {name: rows.hash_rows().sort().to_list() for name, rows in parts}, stories(project), scored


def run(scratch, kills, seed, encoder=None):
    start = scratch / "start"
    (start / "inbox").mkdir(parents=True)
    job = "[jobs.daily]\ninbox = 'inbox'\nsettle_seconds = 0\n"
    (start / "graphfnd.toml").write_text((f"encoder = '{encoder}'\n" if encoder else "") + job)
    project = Project(start)
    load_sample(project)
    project.label("sample-239", "real")
    project.train()
    project.select(n=40)  # Fills the cache of vectors, so that no kill is spent on loading the encoder.
    # Enough new accounts that the engine takes its bulk path, which recovers differently.
    more = pl.concat(
        sample()[1].with_columns(user_id=pl.col("post_id") + f"-{copy}", post_id=None) for copy in range(8)
    )
    for path in (start / "more.csv", start / "inbox/more.csv"):
        more.write_csv(path)

    undisturbed = {}
    for kind in WORK:
        with _start(shutil.copytree(start, scratch / kind), kind) as child:
            began = time.monotonic()
            assert child.wait() == 0
        undisturbed[kind] = time.monotonic() - began, _state(scratch / kind)

    chance, landed = random.Random(seed), Counter()
    while landed.total() < kills:
        kind = list(WORK)[landed.total() % len(WORK)]
        seconds, expected = undisturbed[kind]
        folder = shutil.copytree(start, scratch / "killed")
        with _start(folder, kind) as child:
            time.sleep(chance.random() * seconds)
            child.kill()
            acknowledged = child.stdout.read().split()
        if child.returncode:
            landed[kind] += 1
        project = Project(folder)
        labels = stories(project)
        assert labels["sample-239"]["label"] == "real"
        assert all(labels[id]["label"] == "fake" for id in acknowledged)
        assert workspace_of(project).models.get().detector
        exec(WORK[kind], {"project": project, "print": lambda *_, **__: None})
        assert _state(folder) == expected, kind
        shutil.rmtree(folder)
    return landed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("Nothing was lost after these kills:", dict(run(Path(scratch), int(sys.argv[1]), seed=1)))
