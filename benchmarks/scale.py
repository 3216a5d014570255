"""Every command's time and peak memory, on made-up graphs of FakeNewsNet's size and ten times that."""

import json
import os
import shutil
import subprocess
import sys

import polars as pl

from benchmarks.timing import loaded, seconds
from graphfnd import Project, sample
from graphfnd.store import queries as library
from tests import neo4j_server

# A child starts with its parent's peak memory, so commands are started from a small process.
_MEASURE = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(f"{time.perf_counter() - began:.2f} s, {usage.ru_maxrss / 2**20:.2f} GB" + (" FAILED" if status else ""))
"""


def measured(project, *arguments):
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "graphfnd", "--project", project, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def commands(data, scratch):
    for size in json.loads(os.environ.get("SIZES", "[0.1, 1, 10]")):
        folder = scratch / f"times-{size}"
        (folder / "inbox").mkdir(parents=True)
        (folder / "graphfnd.toml").write_text("[jobs.bench]\ninbox = 'inbox'\nsettle_seconds = 0\n")
        # In a process of its own, which gives its memory back.
        subprocess.run([sys.executable, "-m", "benchmarks.scale", folder, str(size)], check=True)
        steps = {
            "--help": ["--help"],
            "ingest": ["ingest", "table", folder / "news.parquet", "--engagements", folder / "engagements.parquet"],
            "stats": ["stats"],
            # Without the encoder, whose cost for each story is fixed and would hide the rest.
            "train": ["train", "--set", "experts=wording+replies+sharers+cascade"],
            "detect": ["detect"],
            "explain": ["explain", "sample-0"],
            "select": ["select", "--domain", "health"],
            "label": ["label", "sample-0", "fake"],
            "query common-users": ["query", "common-users"],
            "audit": ["audit"],
            "backup": ["backup", folder / "backup.zip"],
            "ingest 100 more": [
                "ingest",
                "table",
                folder / "new.parquet",
                "--engagements",
                folder / "new-engagements.parquet",
            ],
            "job scoring those 100": ["job", "run", "bench"],
        }
        for name, arguments in steps.items():
            print(f"x{size} {name}: {measured(folder, *arguments)}", flush=True)
        shutil.rmtree(folder)


def queries(data, scratch):
    project = loaded(data, scratch, "fakenewsnet")
    story = project.triage(status="fake", limit=1)["stories"][0]["id"]
    given = {
        "story": story,
        "user": project.query("top-spreaders").user[0],
        "domain": "politifact",
        "other": "gossipcop",
    }

    def run_all(project, engine):
        for name in library.names("analysis"):
            needed = {
                key: given[key]
                for key, parameter in library.load(f"analysis/{name}").parameters.items()
                if parameter.default is None
            }
            print(f"{name}, {engine}: {seconds(lambda: project.query(name, needed), 2):.2f} s", flush=True)  # noqa: B023

    run_all(project, "embedded")
    with neo4j_server.running() as server:
        os.environ["NEO4J_PASSWORD"] = server.password
        with Project(scratch / "queried", server.uri) as on_server:
            on_server.ingest("fakenewsnet", data / "fakenewsnet")
            run_all(on_server, "Neo4j")


def ma_2016(data, scratch):
    """The sample, copied with other ids to the full set's 3.8M posts."""
    source, folder = data / "weibo-ma2016-sample", scratch / "ma"
    (folder / "Weibo").mkdir(parents=True)
    events = [(line.split()[0][4:], line.split()[1]) for line in (source / "Weibo.txt").read_text().splitlines()]
    with (folder / "Weibo.txt").open("w") as listing:
        for id, label in events:
            content = (source / f"Weibo/{id}.json").read_bytes()
            for copy in range(100, 242):
                listing.write(f"eid:{copy}{id}\t{label}\n")
                renamed = content.replace(b'"uid": ', b'"uid": %d' % copy).replace(b'"mid": "', b'"mid": "%d' % copy)
                (folder / f"Weibo/{copy}{id}.json").write_bytes(
                    renamed.replace(b'"parent": "', b'"parent": "%d' % copy)
                )
    size = sum(path.stat().st_size for path in folder.rglob("*.json")) / 2**30
    print(f"Ma 2016 layout, {size:.1f} GB: {measured(scratch / 'ma-project', 'ingest', 'weibo', folder)}", flush=True)
    shutil.rmtree(folder)


if __name__ == "__main__":
    target, times = sys.argv[1], float(sys.argv[2])
    count = round(9_500 * times)
    news, engagements = sample.make(stories=count + 100, users=round(1_300_000 * times), sharers=242)
    number = pl.int_range(pl.len())
    news = news.with_columns(label=pl.when(number % 5 > 0, number < count).then("label"))
    is_new = pl.col("news_id").is_in(news["id"][count:].implode())
    parts = {
        "news": news[:count],
        "new": news[count:],
        "engagements": engagements.filter(~is_new),
        "new-engagements": engagements.filter(is_new),
    }
    for name, rows in parts.items():
        rows.write_parquet(f"{target}/{name}.parquet")
