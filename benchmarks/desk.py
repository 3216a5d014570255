"""How long the desk's pages and verdicts take, alone and while a job is scoring."""

import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import numpy as np

from benchmarks.timing import loaded, seconds
from graphfnd.project import workspace_of

_SAMPLES = 100


def latency(data, scratch):
    project = loaded(data, scratch, "fakenewsnet")
    project.train(holdout=0.2)
    ids = project.detect().id.sample(frac=1, random_state=0).tolist()
    accounts = project.query("top-spreaders")[["user", "namespace"]].values.tolist()
    (project.folder / "graphfnd.toml").write_text("[jobs.bench]\n")
    command = [sys.executable, "-m", "graphfnd", "--project", project.folder]
    with subprocess.Popen([*command, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=re.search(r"http://\S+", server.stderr.readline())[0], timeout=120) as client:
                time.sleep(12)  # The desk reads the graph and the model at its start.
                while "<progress" in client.get("/users").text:
                    time.sleep(1)
                alone = _visit(client, ids, accounts)
                with _scoring_again_and_again(project, command):
                    beside = _visit(client, ids, accounts)
                for name, time_alone in alone.items():
                    times = f"{1000 * time_alone:.0f} ms alone, {1000 * beside[name]:.0f} ms beside a job"
                    print(f"Desk, {name}: {times}; {beside[name] / time_alone:.2f}x", flush=True)
        finally:
            server.kill()


@contextmanager
def _scoring_again_and_again(project, command):
    """Each run of the job finds the scores of all unchecked stories out of date."""
    stop, store = threading.Event(), workspace_of(project).store
    listed = project.triage(limit=2**31)["stories"]

    def run():
        while not stop.is_set():
            with store.writing() as session:
                session.write_each("write/outdate-scores", [f"{row['namespace']}:{row['id']}" for row in listed])
            subprocess.run([*command, "job", "run", "bench"], capture_output=True, check=True)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        try:
            yield
        finally:
            stop.set()
            running.result()


def _visit(client, ids, accounts):
    """The 95th percentile of each page's seconds."""
    times = {}
    for rounds in range(_SAMPLES):
        id, (user, namespace) = ids.pop(), accounts[rounds]
        requests = {
            "triage": client.build_request("GET", "/", params={"status": "all", "offset": 20 * rounds}),
            "search": client.build_request("GET", "/", params={"status": "all", "search": "wedding"}),
            "story": client.build_request("GET", "/story", params={"id": id}),
            "verdict": client.build_request("POST", "/api/verdicts", json={"id": id, "label": "unsure", "by": "a"}),
            "runs": client.build_request("GET", "/runs"),
            "users": client.build_request("GET", "/users"),
            "account": client.build_request("GET", "/user", params={"id": user, "namespace": namespace}),
        }
        for name, request in requests.items():
            times.setdefault(name, []).append(seconds(lambda: client.send(request).raise_for_status()))  # noqa: B023
    return {name: np.quantile(own, 0.95) for name, own in times.items()}
