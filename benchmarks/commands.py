"""Every command's time, its Python call's time and its peak memory, on small and large projects."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from unittest import mock

import polars as pl

from graphfnd import sample
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL
from tests import neo4j_server

# Stories, accounts and sharers of a story. x1 is as large as FakeNewsNet.
_MADE_UP = {"small": (300, 900, 25), "x1": (9_500, 1_300_000, 242), "x10": (95_000, 13_000_000, 242)}
_FIRST_RELEASE = "474b19a"
_TO_A_JOB = "ingest|train|detect|ingest 100 more|job scoring those"
_HEAVY_QUERIES = ("common-users", "fake-share-transfer", "coordinated-sharing")


def measured(project, *arguments, checkout=None):
    command = [sys.executable, "-m", "benchmarks.measured", "--project", project, *arguments]
    began = time.perf_counter()
    environment = os.environ | {"GRAPHFND_CACHE": f"{project}-c"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=checkout)
    if done.returncode:
        return f"FAILED: {done.stderr.splitlines()[-1:]}"
    call, gigabytes = json.loads(done.stdout)
    return f"{time.perf_counter() - began:.2f} s, in Python {call:.2f} s, {gigabytes:.2f} GB"


def job_on_neo4j(data, scratch):
    for name in os.environ.get("SETS", "x1 x10").split():
        with neo4j_server.running() as server:
            environment = {"GRAPHFND_NEO4J_URI": server.uri, "NEO4J_PASSWORD": server.password}
            with mock.patch.dict(os.environ, environment, SETS=name, STEPS=_TO_A_JOB):
                commands(data, scratch)


def commands(data, scratch):
    """In the environment, SETS picks among small, fakenewsnet, x1 and x10, and STEPS is a pattern of the steps to run.
    Each set starts with no cached vectors."""
    for name in os.environ.get("SETS", "small fakenewsnet x1 x10").split():
        folder = scratch / f"commands-{name}"
        project = folder / "project"
        project.mkdir(parents=True)
        # The encoder's cost for each story is fixed, and on the large made-up sets it would hide the rest.
        encoder = f"encoder = '{DEFAULT_TEXT_MODEL}:1'\n" if name.startswith("x") else ""
        (project / "graphfnd.toml").write_text(f"{encoder}[jobs.bench]\n")
        subprocess.run([sys.executable, "-m", "benchmarks.commands", folder, name], check=True)
        for step, arguments in _steps(name, data, folder).items():
            if re.fullmatch(os.environ.get("STEPS", ".*"), step):
                print(f"{name} {step}: {measured(project, *arguments)}", flush=True)
        shutil.rmtree(folder)


def _steps(name, data, folder):
    def tables(prefix):
        return ["table", folder / f"{prefix}news.parquet", "--engagements", folder / f"{prefix}engagements.parquet"]

    is_real = name == "fakenewsnet"
    story, domain = ("politifact14940", "politifact") if is_real else ("sample-0", "health")
    other, files = "politifact14667" if is_real else "sample-1", folder / "sample"
    return {
        "--help": ["--help"],
        "ingest": ["ingest", *(["fakenewsnet", data / name] if is_real else tables(""))],
        "ingest sources": ["ingest", "sources", files / "ratings.csv"],
        "ingest factchecks": ["ingest", "factchecks", files / "checks.csv"],
        "stats": ["stats"],
        "claims, encoding too": ["claims"],
        "detect with no model": ["detect"],
        "train": ["train", "--holdout", "0.2"],
        "detect": ["detect"],
        "match": ["match"],
        "merge-claims": ["merge-claims", story, other],
        "split-claim": ["split-claim", other],
        "explain": ["explain", story],
        "select": ["select", "--domain", domain],
        "label": ["label", story, "fake"],
        **{f"query {query}": ["query", query] for query in _HEAVY_QUERIES},
        "draw": ["draw", folder / "overlap.svg"],
        "evaluate": ["evaluate", "--first-folds", "1"],
        "audit": ["audit"],
        "models": ["models"],
        "export": ["export", folder / "exported"],
        "export claimreview": ["export", folder / "reviews.json", "--format", "claimreview"],
        "backup": ["backup", folder / "backup.zip"],
        "restore": ["restore", folder / "backup.zip", "--project", folder / "restored"],
        "ingest 100 more": ["ingest", *tables("new-")],
        "job scoring those": ["job", "run", "bench"],
        "job history": ["job", "history"],
        "ingest 100 posts": ["ingest", "posts", folder / "posts.csv"],
        "rename-domain": ["rename-domain", domain, "renamed"],
        "prune": ["prune", "--scores", "0"],
        "token add": ["token", "add", "reviewer"],
        "forget": ["forget", "--user", "account-0", "--namespace", "own"],
    }


def mmht_from_cold(data, scratch):
    """Against the first release, each with its own defaults and no cached vectors."""
    archive = subprocess.run(["git", "archive", _FIRST_RELEASE], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch / "released", filter="data")
    for name, checkout in (("now", None), (_FIRST_RELEASE, scratch / "released")):
        measured(project := scratch / f"mmht-{name}", "ingest", "fakenewsnet", data / "fakenewsnet", checkout=checkout)
        print(f"MMHT from cold, {name}: {measured(project, 'train', '--model', 'mmht', checkout=checkout)}", flush=True)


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


if __name__ == "__main__":  # In a process of its own, which gives its memory back.
    folder, (count, users, sharers) = Path(sys.argv[1]), _MADE_UP.get(sys.argv[2], _MADE_UP["small"])
    news, engagements = sample.make(count + 100, users, sharers)
    number = pl.int_range(pl.len())
    news = news.with_columns(label=pl.when(number % 10 > 0, number < count).then("label"))
    is_new = pl.col("news_id").is_in(news["id"][count:].implode())
    parts = {
        "news": news[:count],
        "new-news": news[count:],
        "engagements": engagements.filter(~is_new),
        "new-engagements": engagements.filter(is_new),
    }
    for name, rows in parts.items():
        rows.write_parquet(folder / f"{name}.parquet")
    sample.write_demo(folder / "sample")
    posts = parts["new-engagements"].group_by("news_id").first().join(news, left_on="news_id", right_on="id")
    posts.select("user_id", "at", "title", post_id="new-" + pl.col("post_id")).write_csv(folder / "posts.csv")
