"""A million posts, against parsing them with the json module and copying the finished tables."""

import json
import random
import shutil
import subprocess
import sys

from benchmarks.ingest import bare_copy, finished_tables
from benchmarks.timing import report, seconds
from graphfnd import Project

_COPIES = 10


def million(data, scratch):
    """PHEME's tweets ten times over, each time with other ids, in one shuffled file."""
    files = (path for name in ("source-tweets", "reactions") for path in data.glob(f"pheme-veracity/**/{name}/[!.]*"))
    tweets = [path.read_bytes() for path in files]
    order = [(tweet, copy) for tweet in tweets for copy in range(1, _COPIES + 1)]
    random.Random(0).shuffle(order)
    with (path := scratch / "million.jsonl").open("w") as file:
        file.writelines(json.dumps(_renumbered(json.loads(tweet), copy)) + "\n" for tweet, copy in order)
    del tweets

    def parse():
        with path.open("rb") as file:
            for line in file:
                json.loads(line)

    command = [sys.executable, "-m", "benchmarks.measured", "ingest", "posts", path, "--project", scratch / "posts"]
    ours, gigabytes = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    finished = finished_tables(Project(scratch / "posts"))
    floor = seconds(parse) + seconds(lambda: bare_copy(finished, scratch / "bare"))
    report(f"Ingest {len(order):,} posts, in {gigabytes:.2f} GB", ours, "json and a bare COPY", floor)
    shutil.rmtree(scratch / "posts")
    (scratch / "bare").unlink()


def _renumbered(tweet, copy):
    for record, name in ((tweet, "id"), (tweet, "in_reply_to_status_id"), (tweet["user"], "id")):
        if record.get(name):
            record[name] += copy * 7 * 10**17
            record[f"{name}_str"] = str(record[name])
    return tweet
