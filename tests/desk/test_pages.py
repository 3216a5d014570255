"""Lists of accounts, runs, the empty desk, and what holds for every page."""

import html
import io
import re
import threading

import polars as pl

from graphfnd.project import workspace_of
from graphfnd.store import runs
from tests.desk.desks import RING, client_for, settled, tables, words
from tests.helpers import load, wait_until
from tests.posts import exports


def saved(client, path, **params):
    return pl.read_csv(io.BytesIO(client.get(path, params=params | {"format": "csv"}).content))


def test_every_page_of_an_empty_project_says_what_to_do(either):
    client = client_for(either, "ann")
    for path, advice in (("/", "ingest table"), ("/runs", "train")):
        assert f"graphfnd --project {either.folder} {advice}" in client.get(path).text
    assert "no model yet" in client.get("/teach?domain=").text
    for path in ("/users", "/users/common", "/users/groups"):
        assert "There are none" in settled(client, path).text
    assert client.get("/story?id=none").status_code == 404 and client.get("/health").json() == {"status": "ok"}


def test_a_dropped_file_is_told_by_its_shape_and_a_useless_one_is_named(project):
    client = client_for(project)
    refused = client.post("/load", files={"files": ("../notes.csv", b"a,b\n1,2\n")})
    assert refused.status_code == 400 and "notes.csv" in refused.text and "scratch" not in refused.text
    assert "What would load stories" in words(client.post("/load", files={"files": ("x.jsonl", exports.x_v2())}))
    assert not project.stats()["news"]
    load(project, [{"id": "1", "text": "One"}])
    assert "already has stories" in client.post("/load", files={"files": ("x.jsonl", exports.x_v2())}).text


def test_lists_of_accounts_are_whole_paged_and_searched(trained):
    news, shares = tables()
    pairs = shares.join(news, left_on="news_id", right_on="id").unique(["user_id", "news_id"])
    client = client_for(trained)
    common = saved(client, "/users/common")
    assert set(common["user"]) == set(pairs.filter(pl.col("domain").n_unique().over("user_id") > 1)["user_id"])
    second = words(settled(client, "/users/common", offset=50))
    assert f"51–100 of {common.height}" in second and "Worked out 20" in second
    assert re.findall(r"(?:account|ring)-\w+", second) == common["user"][50:100].to_list()

    own = pairs.filter(user_id="account-0", domain="health")
    record = own.height, own.filter(label="fake").height, own.filter(label="real").height
    assert f"health ({record[0]}, {record[1] / record[0]:.0%} fake)" in common.filter(user="account-0")["topics"].item()
    both = saved(client, "/users/both", one="health", other="storms", search="account-0")
    assert both.select("stories", "fake", "real").rows() == [record]

    assert set(saved(client, "/users/members", one="own:ring-c")["user"]) == set(RING)
    posts = saved(client, "/users/link", one="own:ring-a", other="own:ring-c")
    assert posts.select("post", "other_post", "seconds").rows() == [(f"ring-a-{n}", f"ring-c-{n}", 8) for n in range(3)]
    history = saved(client, "/user", id="account-0").select(post_id="post", text="text")
    assert set(history.rows()) == set(shares.filter(user_id="account-0").select(history.columns).rows())


def test_runs_name_their_files_and_reasons(project):
    load(project, [{"id": "1", "text": "One"}], [{"news_id": "1", "user_id": None}, {"news_id": "1", "user_id": "7"}])
    with runs.recorded(workspace_of(project).store, runs.Run("detect")):
        page = client_for(project).get("/runs")
    reason = pl.read_csv(next(project.folder.glob("rejected/*.csv")))["reason"].item()
    assert "news.parquet" in page.text and reason in words(page)
    assert 'class="tag partial"' in page.text and 'class="tag running"' in page.text


def test_health_fails_with_the_database(project):
    load(project, [{"id": "1", "text": "One"}])
    client = client_for(project)
    (project.folder / "graph.lbug").write_bytes(b"torn")
    assert client.get("/health").status_code == 503


def test_a_writer_behind_a_slow_query_does_not_hold_up_a_verdict(project, caplog, monkeypatch):
    monkeypatch.setattr("graphfnd.store.turns._SILENT_WAIT", 0)
    caplog.set_level("INFO", "graphfnd")
    load(project, [{"id": "1", "text": "One"}])
    writer = threading.Thread(target=load, args=[project, [{"id": "2", "text": "Two"}]])
    reviewer = threading.Thread(target=project.label, args=["1", "fake"])
    with workspace_of(project).store.reading():
        writer.start()
        wait_until(lambda: "Waiting for another" in caplog.text)
        reviewer.start()
        wait_until(lambda: not reviewer.is_alive())
    writer.join()
    assert project.story("1")["label"] == "fake" and project.stats()["news"] == 2


def test_users_text_stays_text(trained):
    client, nasty = client_for(trained, "ann"), '"><script>alert(1)</script>'
    news = [{"id": nasty, "title": nasty, "text": nasty, "domain": nasty, "url": "javascript:alert(1)"}]
    load(trained, news, [{"news_id": id, "user_id": nasty, "text": nasty} for id in (nasty, "sample-1")])
    load(trained, [news[0] | {"text": f"{nasty} corrected"}])
    client.post("/api/verdicts", json={"id": nasty, "label": "fake", "rating": nasty, "note": nasty})
    assert trained.story(nasty)["verdicts"][0]["note"] == nasty
    trained.label(nasty, "undo", by="ann")
    visits = {
        "/": {"search": nasty},
        "/story": {"id": nasty, "back": "javascript:alert(1)"},
        "/claim": {"id": nasty},
        "/user": {"id": nasty},
        "/teach": {"domain": nasty},
        "/users": {},
        "/users/both": {"one": nasty, "other": trained.story("sample-1")["domain"]},
    }
    for path, params in visits.items():
        page = settled(client, path, **params, utm_source=nasty)
        assert page.status_code == 200 and "<script>a" not in page.text and 'href="javascript' not in page.text
        assert nasty[:12] in html.unescape(page.text)
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert not re.search(r"""(src|href)=["'](https?:)?//""", page.text)
