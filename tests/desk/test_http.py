import html
import re

import pytest
from fastapi.testclient import TestClient

from graphfnd.desk.security import MAX_BODY_BYTES
from graphfnd.desk.server import create_app
from tests.helpers import assert_refused, load, load_sample, picture, sample, stories

TOKEN = "a-token-that-is-long-enough"


def client_for(project, **options):
    return TestClient(create_app(project, **options), base_url="http://localhost")


@pytest.fixture
def client(project):
    load_sample(project)
    project.train()
    project.detect()
    return client_for(project)


def test_every_page_of_an_empty_project_says_what_to_do(either):
    client = client_for(either)
    for path, advice in (("/", "graphfnd ingest"), ("/teach", "graphfnd train"), ("/runs", "graphfnd train")):
        assert advice in client.get(path).text
    assert client.get("/users").status_code == 200
    assert client.get("/story?id=none").status_code == 404


def test_triage_filters_agree_with_pandas(either):
    load_sample(either)
    news, shares = (table.to_pandas() for table in sample())
    news = news.assign(first=news.id.map(shares.groupby("news_id")["at"].min()))[:200]
    wanted = news[(news.label == "fake") & (news.domain == "health") & (news["first"] >= 1_768_435_200)]
    wanted = wanted[wanted.title.str.contains("river clinic")]
    filters = {"status": "fake", "domain": "health", "since": "2026-01-15", "search": "RIVER clinic"}
    found = client_for(either).get("/api/stories", params=filters).json()
    assert {story["id"] for story in found["stories"]} == set(wanted.id) != set()


def test_the_api_gives_the_librarys_answers(client, project):
    ranked = client.get("/api/stories?limit=5&offset=5").json()["stories"]
    assert [story["id"] for story in ranked] == project.detect().id[5:10].tolist()
    assert client.get("/api/explain?id=sample-210").json() == project.explain("sample-210")
    assert [story["id"] for story in client.get("/api/select?domain=storms&n=3").json()] == project.select(
        "storms", 3
    ).id.tolist()
    assert len(client.get("/api/queries/top-spreaders?top=3").json()) == 3
    assert client.post("/api/verdicts", json={"id": "sample-210", "label": "fake", "by": "ann"}).json()["recorded"] == 1
    assert client.get("/api/story?id=sample-210").json()["verdicts"][0]["by"] == "ann"
    assert client.post("/api/verdicts", json={"id": "sample-210", "label": "odd"}).status_code == 422
    for path in client.get("/api/openapi.json").json()["paths"]:
        assert client.get(path, params={"id": "account-0"} if "user" in path else {}).status_code < 500


def test_a_posted_story_scores_as_it_would_once_ingested(client, project):
    story = {"text": "They do not want you to know this about the tap water.", "domain": "health"}
    shares = [{"user_id": f"account-{number}", "at": 1_770_000_000 + number} for number in (0, 2, 4, 9999)]
    posted = client.post("/api/score", json=story | {"engagements": shares}).json()
    assert project.stats()["news"] == 240
    load(project, [story | {"id": "new"}], [share | {"news_id": "new"} for share in shares])
    assert posted["p_fake"] == pytest.approx(project.explain("new")["p_fake"]) and posted["sharers"]
    assert client.post("/api/score", json={}).json()["caution"] == "little evidence"


def test_users_text_stays_text(client, project):
    nasty = '"><script>alert(1)</script>'
    news = [{"id": nasty, "title": nasty, "text": nasty, "domain": nasty, "url": "javascript:alert(1)"}]
    load(project, news, [{"news_id": id, "user_id": nasty, "text": nasty} for id in (nasty, "sample-1")])
    load(project, [news[0] | {"text": f"{nasty} corrected"}])
    client.post("/api/verdicts", json={"id": nasty, "label": "fake", "rating": nasty, "note": nasty})
    assert project.story(nasty)["verdicts"][0]["note"] == nasty
    project.label(nasty, "undo")
    project.detect()
    visits = {
        "/": {"search": nasty},
        "/story": {"id": nasty},
        "/user": {"id": nasty},
        "/teach": {"domain": nasty},
        "/users": {},
    }
    for path, params in visits.items():
        while "<progress" in (page := client.get(path, params=params)).text:
            pass
        assert "<script>a" not in page.text and 'href="javascript' not in page.text
        assert nasty[:12] in html.unescape(page.text)
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert not re.search(r"""(src|href)=["'](https?:)?//""", page.text)


def test_only_a_storys_picture_is_served(project, tmp_path):
    load(project, [{"id": "1", "text": "One", "image": str(picture(tmp_path / "a.jpg"))}, {"id": "2", "text": "Two"}])
    client = client_for(project)
    assert client.get("/picture?id=1").content == (tmp_path / "a.jpg").read_bytes()
    for path in ("/picture?id=2", "/picture?id=../graphfnd.toml", "/static/..%2fparts.html"):
        assert client.get(path).status_code == 404


def test_foreign_hosts_origins_and_large_bodies_are_refused(project):
    load(project, [{"id": "1", "text": "One"}])
    client, form = client_for(project), {"id": "1", "namespace": "own", "label": "fake"}
    assert client.get("/", headers={"Host": "rebound.example"}).status_code == 400
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:81"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert client.post("/story", data=form, headers=headers).status_code == 403
    assert stories(project)["1"]["label"] is None
    for body in (bytes(MAX_BODY_BYTES + 1), iter([bytes(MAX_BODY_BYTES), b"x"])):
        assert client.post("/api/score", content=body, headers={"Content-Type": "application/json"}).status_code == 413
    assert client.post("/story", data=form, headers={"Origin": "http://localhost"}).status_code == 200
    assert stories(project)["1"]["label"] == "fake"


def test_a_token_guards_pages_and_api(project, cli):
    assert_refused(cli(project, "serve", "--host", "0.0.0.0"), "GRAPHFND_TOKEN")
    client = client_for(project, token=TOKEN)
    assert client.get("/api/stats").status_code == 401 and client.get("/runs").url.path == "/login"
    assert client.get("/api/stats", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.post("/login", data={"token": "wrong"}).status_code == 401
    assert client.post("/login", data={"token": TOKEN}).url.path == "/"
    assert client.get("/api/stats").status_code == 200 and TOKEN not in str(client.cookies)
