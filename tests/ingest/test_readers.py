import os
import pickle
import shutil

import pytest

from graphfnd.errors import InputError
from graphfnd.ingest import batches
from graphfnd.ingest.pipeline import READERS
from graphfnd.project import workspace_of
from tests.helpers import as_if_large, contents, engagements, picture, picture_of, stories, write
from tests.ingest import layouts
from tests.ingest.layouts import BIG, NOON


def labels(project):
    return {id: story["label"] for id, story in stories(project).items()}


def posts(project, *fields):
    return {row["post"]: tuple(row[field] for field in fields) for row in engagements(project)}


@pytest.mark.parametrize(("layout", "make"), [(layout, make) for layout in READERS for make in layouts.ALL[layout]])
def test_every_layout_loads_alike_from_an_archive_in_small_batches_and_twice(
    layout, make, new_project, tmp_path, monkeypatch
):
    folder, plain, packed = make(tmp_path / "data"), new_project(), new_project()
    planned = plain.ingest(layout, folder, dry_run=True)
    assert [path.name for path in plain.folder.iterdir()] == ["graphfnd.toml"]
    report = plain.ingest(layout, folder)
    assert report.counts == planned.counts and next(iter(report.counts.values()))["added"] and not report.rejected

    as_if_large(monkeypatch)
    monkeypatch.setattr(batches, "_ROWS_PER_FRAME", 5)
    assert packed.ingest(layout, shutil.make_archive(tmp_path / "download", "zip", folder)).counts == report.counts
    assert contents(packed) == contents(plain)
    again = plain.ingest(layout, shutil.make_archive(tmp_path / "download", "xztar", folder))
    assert not any(counts["added"] or counts["updated"] for counts in again.counts.values())


def test_articles_and_trees_join_by_id(project, tmp_path):
    report = project.ingest("fakenewsnet", layouts.fakenewsnet(tmp_path / "data"))
    assert labels(project) == {"politifact1": "fake", "politifact2": None, "gossipcop-3": "real", "gossipcop-4": "real"}
    assert [conflict["id"] for conflict in report.conflicts] == ["politifact2"]
    assert stories(project)["gossipcop-3"]["text"] is None
    assert posts(project, "user", "kind", "parent", "at") == {
        str(BIG): ("fakenewsnet-politifact:5", "post", None, NOON),
        str(BIG + 1): ("fakenewsnet-politifact:6", "repost", str(BIG), NOON + 60),
        "7": ("fakenewsnet-gossipcop:5", "post", None, NOON),
        "8": ("fakenewsnet-gossipcop:5", "reply", "7", NOON),
    }
    assert project.query("common-users").empty


def test_broken_files_are_named_and_the_rest_loads(project, cli, tmp_path):
    trees = layouts.fakenewsnet(tmp_path / "data") / "nx_network_data/gossipcop_real"
    write(trees / "cut.json", '{"type": 1, "user"')
    write(trees / "list.json", [1, 2])
    opening = '{"type": 4, "user": 1, "tweet_id": 1, "children": ['
    for name, depth in (("deep", 300), ("deeper", 450), ("bottomless", 50_000)):
        write(trees / f"{name}.json", opening * depth + "]}" * depth)
    result = cli(project, "ingest", "fakenewsnet", tmp_path / "data")
    assert result.exit_code == 3 and "4 rejected" in result.stderr
    listed = next((project.folder / "rejected").iterdir()).read_text()
    assert all(f"{name}.json" in listed for name in ("cut", "list", "deeper", "bottomless"))
    assert {"politifact1", "deep"} < set(stories(project))


def test_crawled_tweets_and_profiles(project, tmp_path):
    project.ingest("fakenewsnet", layouts.crawl(tmp_path / "data"))
    assert labels(project) == {"politifact9": "fake"}
    assert posts(project, "user", "parent", "text") == {
        str(BIG): ("twitter:1", None, "Made up & harmless"),
        str(BIG + 1): ("twitter:2", str(BIG), None),
    }
    assert (project.user("1")["description"], project.user("1")["followers"]) == ("A made-up account", 50)


def test_id_lists_give_titles_and_say_that_they_hold_no_users(project, tmp_path):
    report = project.ingest("fakenewsnet", layouts.id_lists(tmp_path / "data") / "dataset/politifact_fake.csv")
    assert [story["title"] for story in stories(project).values()] == ["Title one", "Two"]
    assert "no users" in report.notes[0]


@pytest.mark.parametrize("flat", [False, True])
def test_the_2017_release(project, tmp_path, flat):
    report = project.ingest("fakenewsnet", layouts.release_2017(tmp_path / "data", flat))
    assert labels(project) == {
        f"{outlet}_{label}_1": label.lower() for outlet in ("BuzzFeed", "PolitiFact") for label in ("Real", "Fake")
    }
    assert stories(project)["PolitiFact_Fake_1"]["text"] == (None if flat else "Fake text")
    assert stories(project)["BuzzFeed_Fake_1"]["published_at"] == NOON
    assert project.query("common-users").user.tolist() == ["aa"]
    assert (report.counts["engagements"]["added"], report.counts["follows"]["added"], bool(report.notes)) == (
        4,
        2,
        flat,
    )


def test_pheme_keeps_both_tasks_and_one_user_for_each_account(project, tmp_path):
    project.ingest("pheme", *(make(tmp_path / make.__name__) for make in layouts.ALL["pheme"]))
    assert labels(project) == {str(BIG): "fake", "20": "real", "30": "real", "40": "fake"}
    assert {id: story["domain"] for id, story in stories(project).items()} == dict.fromkeys(
        [str(BIG), "30", "40"], "storm"
    ) | {"20": "quake"}
    by_veracity = workspace_of(project).graph("veracity")
    assert dict(zip(by_veracity.stories["id"], by_veracity.labels, strict=True)) == {
        str(BIG): 0,
        "20": -1,
        "30": -1,
        "40": -1,
    }
    found = posts(project, "kind", "parent", "text")
    assert (found[str(BIG)], found["11"], found["42"]) == (
        ("post", None, None),
        ("reply", str(BIG), "Really?"),
        ("repost", "40", None),
    )
    assert contents(project)["follows"] == [{"follower": "twitter:2", "followed": "twitter:1"}]
    assert picture_of(project, "40")
    project.ingest("fakenewsnet", layouts.crawl(tmp_path / "crawl"))
    assert project.stats()["users"] == 3


def test_pictures_come_from_a_table_or_by_name_and_a_corrupt_one_is_reported(project, tmp_path):
    first = picture(tmp_path / "listed/images/000001.jpg")
    table = write(
        tmp_path / "listed/pictures.csv", f"tweet_id,image\n{BIG}\t,images/000001.jpg\n99,images/000001.jpg\n"
    )
    project.ingest("pheme", layouts.pheme_nine(tmp_path / "data"), images=table)
    assert picture_of(project, str(BIG)) == first.read_bytes()
    report = project.ingest("pheme", images=write(tmp_path / "named/20.jpg", first.read_bytes()[:700]).parent)
    assert "20.jpg" in report.rejected[0].place and picture_of(project, "20") is None
    project.ingest("pheme", images=picture(tmp_path / "named/20.jpg", seed=1).parent)
    assert picture_of(project, "20") and project.stats()["news"] == 2


def test_jins_posts_and_their_topics(project, tmp_path):
    topics = layouts.jin_topics(tmp_path / "topics")
    with pytest.raises(InputError, match="Ingest those first"):
        project.ingest("weibo", topics)
    project.ingest("weibo", layouts.jin(tmp_path / "jin"))
    project.ingest("weibo", topics)
    assert {
        id: (story["label"], story["domain"], story["text"], story["published_at"])
        for id, story in stories(project).items()
    } == {
        "101": ("fake", "社会", None, NOON),
        "102": ("fake", "教育", "虚构的\u2028消息，一", NOON),
        "103": ("real", "健康", "另外一条", NOON),
    }
    assert picture_of(project, "101") and project.user("77")["followers"] == 10


def test_weibo21_is_the_same_from_its_pickles_as_from_json_lines(new_project, tmp_path):
    root, pickled, plain = layouts.weibo21(tmp_path / "data"), new_project(), new_project()
    pickled.ingest("weibo", root / "data")
    plain.ingest("weibo", root / "derived")
    assert contents(pickled) == contents(plain)
    assert sorted(str((story["domain"], story["label"])) for story in stories(plain).values()) == [
        "('科技', 'fake')"
    ] * 2 + ["(None, 'real')"]


def test_a_pickle_cannot_run_code(project, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(InputError, match="not allowed"):
        project.ingest("weibo", write(tmp_path / "train.pkl", pickle.dumps(MakesAFolder())))
    assert not (tmp_path / "made").exists()


def test_ced_and_ma_use_china_time_and_share_accounts(project, tmp_path):
    project.ingest("weibo", layouts.ced(tmp_path / "ced"), layouts.ma(tmp_path / "ma"))
    assert labels(project) == {"zAb": "fake", "yXy": "real", "55": "fake"}
    found = posts(project, "user", "parent", "at", "text")
    assert found["zAc"] == ("weibo:vanity", "zAb", NOON, None)
    assert found["zAd"] == ("weibo:78", "zAc", NOON, "真的吗")
    assert found["5600"] == ("weibo:80", "5500", NOON, None)
    assert project.query("common-users").user.tolist() == ["77"]


def test_a_domain_can_be_loaded_without_its_labels(project, tmp_path):
    project.ingest("pheme", layouts.pheme_nine(tmp_path / "data"), without_labels=["storm"])
    assert labels(project) == {str(BIG): None, "20": "real"}


@pytest.mark.parametrize(
    ("folder", "annotated", "label"),
    [
        ("non-rumors", "nonrumour", "real"),
        ("Rumor", "rumour", "fake"),
        ("non_rumours", "rumour", None),
        ("0", "nonrumour", "left out"),
    ],
)
def test_a_class_folder_is_never_guessed_at(project, tmp_path, folder, annotated, label):
    for filed, id, said in (("rumours", 1, "rumour"), (folder, 2, annotated)):
        write(tmp_path / f"copy/flood/{filed}/{id}/source-tweets/{id}.json", layouts.tweet(id, 1))
        write(tmp_path / f"copy/flood/{filed}/{id}/annotation.json", {"is_rumour": said})
    report = project.ingest("pheme", tmp_path / "copy")
    assert labels(project).get("2", "left out") == label and project.triage()["domains"] == ["flood"]
    assert (len(report.rejected), len(report.conflicts)) == (label == "left out", label is None)


def test_the_crawlers_follows_and_whole_texts(project, tmp_path):
    root = layouts.crawl(tmp_path / "data")
    write(root / "user_followers/1.json", {"user_id": 1, "followers": [2, BIG]})
    write(root / "user_following/2.json", {"user_id": 2, "following": [1, 3]})
    long = layouts.tweet(5, 1, "Cut sh…", extended_tweet={"full_text": "Cut short no more"})
    write(root / "politifact/fake_subset/politifact9/tweets/5.json", long)
    project.ingest("fakenewsnet", root)
    follows = {(row["follower"][8:], row["followed"][8:]) for row in contents(project)["follows"]}
    assert follows == {("2", "1"), (str(BIG), "1"), ("2", "3")} and posts(project, "text")["5"] == (
        "Cut short no more",
    )
