"""From files to the pairs of accounts that post the same links within ten seconds, against
coordination-network-toolkit. Both sides run as their commands, on both cores."""

import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

from benchmarks.timing import compare, loaded
from graphfnd.project import workspace_of
from graphfnd.store import tables


def groups(data, scratch):
    german = pl.read_csv(data / "posts/german-elections.csv", infer_schema=False)
    german = german.select("post_id", user_id="account_id", at="timestamp", url="url_id")
    _compare("german-elections", german, ["posts", data / "posts/german-elections.csv"], scratch, repeats=3)
    with workspace_of(loaded(data, scratch, "fakenewsnet")).store.reading() as session:
        shares = pl.concat(rows for name, rows in tables.dump(session) if name == "engagements")
    shares = shares.filter(pl.col("kind") != "reply").drop_nulls("at")
    shares = shares.select("at", post_id=pl.format("{}/{}", "story", "post"), user_id="user", url="story")
    _compare("fakenewsnet", shares, ["fakenewsnet", data / "fakenewsnet"], scratch, repeats=1)


def _compare(name, posts, files, scratch, repeats):
    """The peer is handed a CSV in its own layout, made outside its time. graphfnd reads the files as they came."""
    blank = (pl.lit(None).alias(column) for column in ("username", "repost_id", "reply_id", "message"))
    posts.select("post_id", "user_id", *blank, "at", "url").write_csv(scratch / "peer.csv")

    def ours():
        for command in (["ingest", *files], ["query", "coordinated-sharing", "--format", "csv"]):
            _run("graphfnd", "--project", scratch / "pairs", *command)
        shutil.rmtree(scratch / "pairs")

    def theirs():
        (folder := scratch / "pairs").mkdir()
        _run("compute_networks", folder / "db", "preprocess", "--format", "csv", scratch / "peer.csv")
        options = ["--time_window", "10", "--min_edge_weight", "3", "--n_cpus", "2", "--output_format", "graphml"]
        _run("compute_networks", folder / "db", "compute", "co_link", *options, "--output_file", folder / "out")
        shutil.rmtree(folder)

    compare(f"Files to coordinated pairs, {name}", ours, "coordination-network-toolkit", theirs, repeats)


def _run(command, *arguments):
    subprocess.run([Path(sys.executable).with_name(command), *arguments], check=True, capture_output=True)
