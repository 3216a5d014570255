"""What a live desk waits for: a scheduler's run from new posts to their alerts, against encoding those posts."""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import numpy as np
import polars as pl

from benchmarks.timing import seconds
from graphfnd import Project
from graphfnd.encode import transformer
from graphfnd.encode.likeness import LEAD_TOKENS
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL, TextModel
from graphfnd.jobs import scheduler
from graphfnd.project import workspace_of

_SETTINGS = """
[jobs.feed]
inbox = "inbox"
settle_seconds = 0
webhook = { url_env = "FEED_HOOK", threshold = 0.7 }
"""
_DELIVERIES = (100, 100, 100, 100, 100, 100, 2000, 2000)  # The first warms up.


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def prepared(data, folder):
    """PHEME's 6,425 threads and a model of them, with ratings of sites and CLEF's fact-checks."""
    (project := Project(folder)).ingest("pheme", data / "pheme-veracity")
    project.ingest("sources", data / "source-ratings/domain_pc1.csv", columns={"quality": "pc1"})
    checks = data / "factchecks/clef2020/verified_claims.docs.tsv"
    project.ingest("factchecks", checks, columns={"id": "1", "claim": "vclaim"})
    project.train()
    project.claims()
    project.match("Builds the index")
    (folder / "graphfnd.toml").write_text(_SETTINGS)


def deliver(data, folder, sizes=_DELIVERIES):
    """Reddit's posts in their order of time, none of them in the cache. Yields each delivery's size, the seconds of
    its run and of encoding its distinct texts, and the run's alerts."""
    posts = pl.read_csv(data / "posts/reddit-posts.csv", infer_schema=False).sort("created_datetime", "id")
    space, model = workspace_of(Project(folder)), TextModel(DEFAULT_TEXT_MODEL, LEAD_TOKENS)
    (folder / "inbox").mkdir(exist_ok=True)
    with HTTPServer(("127.0.0.1", 0), _Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        with mock.patch.dict(os.environ, FEED_HOOK=address, GRAPHFND_CACHE=str(folder / "cache")):
            for end, size in zip(np.cumsum(sizes), sizes, strict=True):
                (part := posts[end - size : end]).write_csv(folder / f"inbox/{end}.csv")
                began = time.perf_counter()
                result = scheduler.run_once(space, "feed")
                run, texts = time.perf_counter() - began, part["title"].drop_nulls().unique().to_list()
                assert result.status == "ok", result
                yield size, run, seconds(lambda: transformer.encode(texts, model, "cpu")), result.counts["alerts"]  # noqa: B023
        server.shutdown()


def live(data, scratch):
    prepared(data, scratch / "feed")
    runs = pl.DataFrame(list(deliver(data, scratch / "feed"))[1:], ["posts", "run", "encoding", "alerts"], orient="row")
    for posts, run, encoding, alerts in runs.group_by("posts", maintain_order=True).median().rows():
        print(
            f"{posts} posts to {alerts:.0f} alerts: {run:.2f} s, {run / encoding:.1f}x encoding them ({encoding:.2f} s)"
        )
