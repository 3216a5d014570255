"""Who may come in, and under what name they judge."""

import html
import re

import pytest

from graphfnd.desk.security import MAX_BODY_BYTES
from tests.desk.desks import TOKEN, client_for, words
from tests.helpers import assert_refused, days_ago, load, picture, traces

FAKE = {"id": "1", "namespace": "own", "label": "fake"}


@pytest.fixture
def small(project):
    load(project, [{"id": "1", "text": "One"}])
    return project


def authors(project):
    return [verdict["by"] for verdict in project.story("1")["verdicts"]]


def go_on(client, page, **typed):
    """Fill in the sign-in form."""
    action = html.unescape(re.search(r'action="(/login[^"]*)"', page.text)[1])
    return client.post(action, data=dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text)) | typed)


def test_a_persons_token_names_them_until_it_is_revoked(small, cli):
    client = client_for(small)
    token = cli(small, "token", "add", "ann").stdout.strip()
    bearer, verdict = {"Authorization": f"Bearer {token}"}, {"id": "1", "label": "fake"}
    assert not traces(small, token.encode()) and "ann" in cli(small, "token", "list").stdout
    assert_refused(cli(small, "token", "add", "ann"), "Revoke")
    assert client.get("/api/stats").status_code == 401
    assert client.post("/api/verdicts", json=verdict | {"by": "bob"}, headers=bearer).status_code == 400
    assert client.post("/api/verdicts", json=verdict, headers=bearer).is_success and authors(small) == ["ann"]
    page = go_on(client, client.get("/story?id=1"), token=token, name="bob")
    assert page.url.query == b"id=1" and "ann Sign out" in words(page)

    assert cli(small, "token", "revoke", "ann").exit_code == 0
    assert client.get("/runs").url.path == "/login" and client.get("/api/stats", headers=bearer).status_code == 401
    assert_refused(cli(small, "token", "revoke", "ann"), "no token")


def test_the_shared_token_gives_each_a_session_that_ends(small, cli):
    assert_refused(cli(small, "serve", "--host", "0.0.0.0"), "GRAPHFND_TOKEN")
    small.add_token("ann")
    first = client_for(small, token=TOKEN)
    second = client_for(small, app=first.app)
    assert first.get("/api/stats", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert first.post("/login", data={"token": "wrong"}).status_code == 401
    assert "token of their own" in first.post("/login", data={"token": TOKEN, "name": "Ann"}).text
    for client, next in ((first, "//other.example"), (second, "/\\other.example")):
        assert client.post("/login", params={"next": next}, data={"token": TOKEN}).url == "http://localhost/"
    session = first.cookies["graphfnd_session"]
    assert session != second.cookies["graphfnd_session"] and TOKEN not in session

    first.post("/logout")
    assert first.get("/api/stats", headers={"Cookie": f"graphfnd_session={session}"}).status_code == 401
    kept = {"Cookie": f"graphfnd_session={second.cookies['graphfnd_session']}"}
    assert second.get("/api/stats", headers=kept).status_code == 200
    with days_ago(-0.6):
        assert second.get("/api/stats", headers=kept).status_code == 401


def test_a_verdict_waits_for_a_session_and_a_name(small):
    client = client_for(small, token=TOKEN)
    page = client.post("/story", data=FAKE | {"note": "seen"})
    for typed in ({"token": "wrong"}, {"token": TOKEN}, {"name": "  "}):
        assert "not been recorded" in words(page := go_on(client, page, **typed)) and not authors(small)
    assert go_on(client, page, name=" Zoë ").url.path == "/story"
    assert authors(small) == ["Zoë"] and small.story("1")["verdicts"][0]["note"] == "seen"
    assert all("Zoë Sign out" in words(client.get(path)) for path in ("/", "/teach", "/runs", "/story?id=none"))


def test_nobody_judges_without_a_name(small):
    client = client_for(small)
    assert client.get("/teach?domain=").url.path == "/login"
    assert client.post("/teach", data={"key": "own:1", "answer": "fake"}).status_code == 401
    for by in ({}, {"by": " "}):
        assert client.post("/api/verdicts", json={"id": "1", "label": "fake"} | by).status_code == 400
    assert not authors(small)


def test_only_a_storys_picture_is_served(project, tmp_path):
    load(project, [{"id": "1", "text": "One", "image": str(picture(tmp_path / "a.jpg"))}, {"id": "2", "text": "Two"}])
    client = client_for(project)
    assert client.get("/picture?id=1").content == (tmp_path / "a.jpg").read_bytes()
    for path in ("/picture?id=2", "/picture?id=../graphfnd.toml", "/static/..%2fparts.html"):
        assert client.get(path).status_code == 404


def test_foreign_hosts_origins_and_large_bodies_are_refused(small):
    client = client_for(small, "ann")
    assert client.get("/", headers={"Host": "rebound.example"}).status_code == 400
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:81"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert client.post("/story", data=FAKE, headers=headers).status_code == 403
    assert not authors(small)
    for body in (bytes(MAX_BODY_BYTES + 1), iter([bytes(MAX_BODY_BYTES), b"x"])):
        assert client.post("/api/score", content=body, headers={"Content-Type": "application/json"}).status_code == 413
    assert client.post("/story", data=FAKE, headers={"Origin": "http://localhost"}).status_code == 200
    assert authors(small) == ["ann"]
