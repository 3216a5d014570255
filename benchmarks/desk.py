"""How long the desk's pages and verdicts take, alone and while a job is scoring."""

import re
import subprocess
import sys
import time

import httpx
import numpy as np

from benchmarks.timing import loaded, seconds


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
                _visit(client, ids, accounts, "alone", lambda rounds: rounds < 30)
                project.train(holdout=0.2, seed=1)  # With a new model the job scores every story again.
                client.get("/story", params={"id": ids[0]})
                with subprocess.Popen([*command, "job", "run", "bench"], stdout=subprocess.DEVNULL) as job:
                    _visit(client, ids, accounts, "beside a job", lambda rounds: job.poll() is None and rounds < 100)
        finally:
            server.kill()


def _visit(client, ids, accounts, when, goes_on):
    times, rounds = {}, 0
    while goes_on(rounds):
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
        rounds += 1
    listed = ", ".join(f"{name} {1000 * np.quantile(own, 0.95):.0f}" for name, own in times.items())
    print(f"Desk {when}, 95th percentile of {rounds} in ms: {listed}", flush=True)
