"""Searching and paging the ranked list."""

import io

import polars as pl

from tests.desk.desks import client_for, tables, words
from tests.helpers import load

TEXTS = {
    "siege": "Hostages are held in a café\nas the GUNMAN’s demands grow",
    "other": "A gunman was seen near the station, police say",
    "chinese": "上海的疫情\n已经得到控制",
    "party": "The party won't meet in Łódź on Tuesday",
}
FOUND = {
    "gunman hostages": "siege",
    '"cafe as the gunman\'s"': "siege",
    '"hostages gunman"': "",
    "gunman": "other siege",
    "控制 上海": "chinese",
    "“疫情已经”": "chinese",
    "wont LODZ": "party",
    "art": "",
    "CHINESE": "chinese",
    "?!": "",
    "gunman tuesday": "",
}
PASTED = {
    "BREAKING: gunman holds hostages in Sydney cafe, his demands grow https://t.example/a": "siege",
    "上海疫情已经得到了控制": "chinese",
    "The moon is made of green cheese, a study finds": "",
}


def test_search(either):
    load(either, [{"id": id, "text": text} for id, text in TEXTS.items()])
    for search, ids in (FOUND | PASTED).items():
        found = either.triage(search)
        assert sorted(story["id"] for story in found["stories"]) == ids.split(), search
        assert found["is_loose"] == bool(search in PASTED and ids)
    load(either, [{"id": "later", "title": "Gunman frees hostages"}])
    assert either.triage("gunman hostages")["total"] == 2


def test_filters_agree_with_pandas(trained):
    news, shares = (table.to_pandas() for table in tables())
    news = news.assign(first=news.id.map(shares.groupby("news_id")["at"].min()))
    wanted = news[(news.label == "fake") & (news.domain == "health") & (news["first"] >= 1_768_435_200)]
    wanted = wanted[wanted.title.str.contains("river clinic")]
    filters = {"status": "fake", "domain": "health", "since": "2026-01-15", "search": "clinic RIVER"}
    client = client_for(trained)
    assert {story["id"] for story in client.get("/api/stories", params=filters).json()["stories"]} == set(wanted.id)
    saved = client.get("/", params=filters | {"format": "csv", "limit": 1, "utm_source": "mail"})
    assert set(pl.read_csv(io.BytesIO(saved.content))["id"]) == set(wanted.id) != set()


def test_the_next_page_skips_nothing_when_rows_were_judged_meanwhile(trained):
    def ids(**page):
        return [story["id"] for story in trained.triage(**{"sort": "reach", "limit": 3} | page)["stories"]]

    everything = ids(limit=9)
    assert ids(before=f"own:{everything[6]}") == everything[3:6]
    for id in everything[1:3]:
        trained.label(id, "fake")
    assert ids(after=f"own:{everything[2]}") == everything[3:6]


def test_new_stories_are_announced_and_repeats_can_be_merged_and_split(trained):
    load(trained, [{"id": "new", "text": "Nothing like the rest"}])
    client = client_for(trained, "ann")
    assert "1 new story with no score yet" in words(client.get("/"))
    assert [story["id"] for story in trained.triage(status="unscored")["stories"]] == ["new"]
    repeats = client.post("/merge", data={"claims": ["sample-0", "new"], "back": "/?status=repeats&search=nothing"})
    assert "Nothing like the rest" in words(repeats) and "Split off" in words(client.get("/claim?id=new"))
    assert "Nothing like" not in words(client.post("/split", data={"key": "own:new", "back": "/?status=repeats"}))
