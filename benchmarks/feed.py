"""What a live desk waits for: a scheduler's run from new posts to their alerts, against encoding those posts."""

import json
import os
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import polars as pl

from benchmarks.timing import seconds
from graphfnd import Project
from graphfnd.encode import transformer
from graphfnd.encode.likeness import LEAD_TOKENS
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL, TextModel
from graphfnd.jobs import scheduler
from graphfnd.project import workspace_of

_SETTINGS = """
[jobs.steady]
inbox = "inbox"
settle_seconds = 0

[jobs.alerting]
inbox = "inbox"
settle_seconds = 0
webhook = { url_env = "FEED_HOOK", threshold = 0.5 }
"""
_DELIVERIES = [("alerting", 100)] * 8 + [("steady", 2000)] * 2  # The first warms up.


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.last_alert = time.perf_counter()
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


def deliver(data, folder):
    """Reddit's posts in their order of time, none of them in the cache. Yields each delivery's size and alerts, and the
    seconds to its last alert, to the end of its run, and of encoding its distinct texts."""
    posts = pl.read_csv(data / "posts/reddit-posts.csv", infer_schema=False).sort("created_datetime", "id")
    space, model = workspace_of(Project(folder)), TextModel(DEFAULT_TEXT_MODEL, LEAD_TOKENS)
    (folder / "inbox").mkdir(exist_ok=True)
    with HTTPServer(("127.0.0.1", 0), _Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        with mock.patch.dict(os.environ, FEED_HOOK=address, GRAPHFND_CACHE=str(folder / "cache")):
            for number, (job, size) in enumerate(_DELIVERIES):
                part, posts = posts[:size], posts[size:]
                part.write_csv(folder / f"inbox/{number}.csv")
                began, server.last_alert = time.perf_counter(), None
                result = scheduler.run_once(space, job)
                run, texts = time.perf_counter() - began, part["title"].drop_nulls().unique().to_list()
                assert result.status == "ok", result
                encoding = seconds(partial(transformer.encode, texts, model, "cpu"))
                yield size, result.counts["alerts"], server.last_alert and server.last_alert - began, run, encoding
        server.shutdown()


def live(data, scratch):
    prepared(data, scratch / "feed")
    columns = ["posts", "alerts", "last_alert", "run", "encoding"]
    runs = pl.DataFrame(list(deliver(data, scratch / "feed"))[1:], columns, orient="row")
    for posts, alerts, last_alert, run, encoding in runs.group_by("posts", maintain_order=True).median().rows():
        print(f"{posts} posts: {run:.2f} s, {run / encoding:.1f}x encoding them ({encoding:.2f} s)")
        if alerts:
            print(f"The last of {alerts:.0f} alerts: {last_alert:.2f} s, {last_alert / encoding:.1f}x", flush=True)
