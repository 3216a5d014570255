"""Made-up desks, and ways to visit them."""

import html
import re
import socket
import threading
from contextlib import contextmanager

import polars as pl
import uvicorn
from fastapi.testclient import TestClient

from graphfnd.desk.server import create_app
from tests.helpers import load, sample, wait_until

TOKEN = "a-token-that-is-long-enough"
RING = ("ring-a", "ring-b", "ring-c")  # They share three stories, four seconds apart.


def new_folder(folder, encoder):
    (folder / "graphfnd.toml").write_text(f"encoder = '{encoder}'\n")
    return folder


def tables():
    news, shares = sample()
    ring = [
        {"news_id": f"sample-{story}", "user_id": user, "post_id": f"{user}-{story}", "kind": "post"}
        | {"at": 1_767_000_000 + 1000 * story + 4 * turn}
        for story in range(3)
        for turn, user in enumerate(RING)
    ]
    news = news.with_columns(label=pl.when(pl.col("domain") != "storms").then("label"))
    return news, pl.concat([shares, pl.DataFrame(ring)], how="diagonal")


def fill(project):
    load(project, *tables())
    project.train(target="storms")
    project.detect()


def client_for(project, name=None, app=None, **options):
    cookies = {"graphfnd_name": name} if name else None
    return TestClient(app or create_app(project, **options), base_url="http://localhost", cookies=cookies)


def settled(client, path, **params):
    wait_until(lambda: "<progress" not in client.get(path, params=params).text, seconds=120)
    return client.get(path, params=params)


def words(page):
    """What a person reads on it."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())


@contextmanager
def served(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(project), lifespan="off", log_config=None))
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
