import gzip
import json

import pytest
import zstandard

from graphfnd.ingest.posts import registry
from graphfnd.ingest.posts.reader import records
from graphfnd.ingest.request import Options
from tests.helpers import assert_refused, contents, engagements, stories, write
from tests.posts import exports
from tests.posts.exports import EXPORTS, LINK, START, THREAD, TITLE, lines, tweet


def test_every_platform_has_an_export_here(tmp_path):
    paths = [write(tmp_path / name, make()) for name, (make, *_) in EXPORTS.items()]
    assert {found[0] for path in paths for found in records(path, Options(), print)} == set(registry.PLATFORMS)


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_conversation(name, project, tmp_path):
    make, namespace, user_id, post_id = EXPORTS[name]
    assert not project.ingest("posts", write(tmp_path / name, make())).rejected
    stored = contents(project)
    [story] = stored["stories"]
    assert (story["title"], story["text"], story["url"], story["domain"]) == (TITLE, None, LINK, None)
    assert story["published_at"] == START + 11
    thread = THREAD[:1] if namespace == "facebook" else THREAD
    shown = [
        (row["post"], row["user"], row["kind"], row["parent"], row["at"], row["parent"] and row["text"])
        for row in stored["engagements"]
    ]
    assert sorted(shown) == [
        (
            post_id(id),
            f"{namespace}:{user_id(user)}",
            "repost" if kind == "quote" else kind,
            parent and post_id(parent),
            START + id,
            parent and text,
        )
        for id, user, kind, parent, text in thread
    ]
    if name not in ("jetstream.jsonl", "posts.csv"):
        followers = [None if namespace == "reddit" else 10 * post[1] for post in thread]
        assert [row["name"] for row in stored["users"]] == [f"name{post[1]}" for post in thread]
        assert [row["followers"] for row in stored["users"]] == followers


def test_all_platforms_meet_in_one_story_which_any_of_their_ids_finds(either, tmp_path):
    for name, (make, *_) in EXPORTS.items():
        write(tmp_path / "all" / name, make())
    either.ingest("posts", tmp_path / "all", domain="dams")
    [(id, story)] = stories(either).items()
    assert story["domain"] == "dams"
    assert {row["user"].partition(":")[0] for row in engagements(either)} == {own[1] for own in EXPORTS.values()}
    assert {either.story(name)["id"] for name in ("15", exports.at_uri(12), "http://news.example/2024/dam/")} == {id}
    again = either.ingest("posts", tmp_path / "all", domain="dams").counts
    assert not any(counts["added"] or counts["updated"] for counts in again.values())


def test_every_way_to_save_json_gives_the_same_graph(new_project, tmp_path, monkeypatch):
    monkeypatch.setattr("graphfnd.ingest.stream._PIECE", 700)
    tweets = [tweet(*post) for post in THREAD] + [tweet(16, 6, text="Half an emoji \ud83d")]
    saved = {
        "a.jsonl": "\ufeff\n" + lines(tweets).replace("\n", "\r\n\r\n"),
        "a.json": json.dumps(tweets, indent=2),
        "b.json": json.dumps({"statuses": tweets}),
        "a.txt": "".join(json.dumps(own, indent=1) for own in tweets),
        "a.jsonl.gz": gzip.compress(lines(tweets).encode()),
        "RC.zst": zstandard.compress(json.dumps(tweets).encode()),
    }
    graphs = []
    for name, content in saved.items():
        project = new_project()
        assert not project.ingest("posts", write(tmp_path / name, content)).rejected
        graphs.append(contents(project))
    assert len(graphs[0]["engagements"]) == 6
    assert all(graph == graphs[0] for graph in graphs)


def test_links_to_a_platforms_own_pages_make_no_story_and_deleted_is_nobody(project, tmp_path):
    rows = [
        {"id": id, "subreddit": "dams", "author": author, "title": f"Title {id}", "domain": "a.example", "url": url}
        for id, author, url in [
            ("a", "[deleted]", "https://i.redd.it/1.png"),
            ("b", "name1", "https://i.redd.it/1.png"),
            ("c", "name1", "/r/dams/comments/c"),
            ("d", "name1", "https://x.com/a/status/1"),
            ("e", "[deleted]", "https://twitter.com/a/status/1?s=20"),
        ]
    ]
    project.ingest("posts", write(tmp_path / "a.csv", exports.table(rows)), columns={"domain": "subreddit"})
    found = stories(project).values()
    assert sorted((row["title"], row["domain"]) for row in found) == [(f"Title {id}", "dams") for id in "abcd"]
    assert {row["user"] for row in engagements(project)} == {"reddit:name1"}


def test_a_table_loads_by_mapped_columns_into_a_platforms_namespace(project, cli, tmp_path):
    path = write(tmp_path / "a.csv", "Who;Says\n7;See https://news.example/a.\n8;Also http://news.example/a?utm_id=1\n")
    assert_refused(cli(project, "ingest", "posts", path), "a.csv", "--column user_id=")
    cli(project, "ingest", "posts", path, "--column", "user_id=Who", "--column", "text=Says", "--namespace", "twitter")
    assert [row["url"].partition("?")[0][-14:] for row in stories(project).values()] == ["news.example/a"]
    assert [row["user"] for row in engagements(project)] == ["twitter:7", "twitter:8"]


def test_broken_records_are_named_and_the_rest_loads(project, cli, tmp_path):
    misfit = tweet(2, 2) | {"entities": {"urls": [7]}}
    content = lines([tweet(1, 1), misfit, {"colour": "red"}]) + "[" * 5000 + '\n{"id": 3, "user": {'
    report = project.ingest("posts", write(tmp_path / "a.jsonl", content))
    assert [place.rpartition("/")[2] for place, _ in report.rejected] == [f"a.jsonl, line {n}" for n in (2, 3, 4, 5)]
    cut = write(tmp_path / "cut.json", json.dumps([tweet(4, 4), tweet(5, 5)])[:-20])
    assert_refused(cli(project, "ingest", "posts", cut), "cut.json, item 2", "cut short")
    packed = write(tmp_path / "cut.jsonl.gz", gzip.compress(lines([tweet(4, 4)]).encode())[:-20])
    assert_refused(cli(project, "ingest", "posts", packed), "cut.jsonl.gz", "damaged")
    assert list(stories(project)) == ["1"]


def test_a_numbered_link_is_one_story_however_its_number_was_saved(project, tmp_path):
    project.ingest("posts", write(tmp_path / "a.csv", "account_id,post_id,url_id\nann,1,7\nbob,2,7.0\n"))
    assert len(stories(project)) == 1 and len(engagements(project)) == 2
