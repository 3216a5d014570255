"""Tables in the shapes that public sets come in."""

import json

import polars as pl
import pytest

from graphfnd.errors import InputError
from tests.helpers import contents, engagements, load, stories, write

NOON = 1_583_064_000  # 2020-03-01 12:00 UTC


def labels_of(project, tmp_path, column, words, **options):
    rows = "".join(f"{number},Words,{word}\n" for number, word in enumerate(words))
    project.ingest(
        "table", write(tmp_path / "a.csv", f"id,text,{column}\n{rows}"), columns={"label": column}, **options
    )
    return [story["label"] for _, story in sorted(stories(project).items())]


@pytest.mark.parametrize(
    ("column", "words", "mapping", "expected"),
    [
        ("Is Fake", ["1", "0.0", ""], {}, ["fake", "real", None]),
        ("rumour", ["TRUE", "false"], {}, ["fake", "real"]),
        ("label", ["1.0", "0"], {"1": "real"}, ["real", "fake"]),
        ("is_fake", ["1", "0"], {"0": "fake"}, ["real", "fake"]),
        (
            "label",
            ["true", "false", "Half-True", "mixed"],
            {"true": "real", "half-true": "unsure", "mixed": ""},
            ["real", "fake", "unsure", None],
        ),
    ],
)
def test_what_labels_mean(project, tmp_path, column, words, mapping, expected):
    assert labels_of(project, tmp_path, column, words, labels=mapping) == expected


@pytest.mark.parametrize(
    ("column", "words", "mapping"),
    [
        ("is_true", ["1", "0"], {}),
        ("not_fake", ["yes"], {}),
        ("label", ["fake", "1"], {}),
        ("is_fake", ["0", "1", "2"], {"1": "fake"}),
    ],
)
def test_a_label_that_could_mean_either_is_refused(project, tmp_path, column, words, mapping):
    with pytest.raises(InputError, match="could mean fake or real"):
        labels_of(project, tmp_path, column, words, labels=mapping)


def test_a_verdict_file_does_not_guess_at_numbers_either(project, tmp_path):
    load(project, [{"id": "7", "text": "Words"}])
    with pytest.raises(InputError, match="not a label"):
        project.label(write(tmp_path / "a.csv", "id,label\n7,1\n"))


def test_a_label_for_each_file_and_ids_from_the_content(project, cli, tmp_path):
    write(tmp_path / "set/Fake.csv", ",title,text\n0,Lizards,They run the post office\n")
    write(tmp_path / "set/true/a.csv", "title,text\nFares,They rise in May\n")
    arguments = "ingest", "table", tmp_path / "set", "--file-label", "Fake.csv=fake", "--file-label", "true=real"
    assert "made from the content" in cli(project, *arguments).stderr
    first = stories(project)
    assert {story["title"]: story["label"] for story in first.values()} == {"Lizards": "fake", "Fares": "real"}
    assert cli(project, *arguments).exit_code == 0 and stories(project) == first
    assert "Faek.csv" in cli(project, *arguments, "--file-label", "Faek.csv=fake").stderr


def test_columns_by_position(project, cli, tmp_path):
    path = write(
        tmp_path / "a.tsv", '71.json\tfake\t"No," she said, twice, loudly\n72.json\treal\tTwo, three, four, five\n'
    )
    assert (
        cli(
            project,
            "ingest",
            "table",
            path,
            "--no-header",
            *["--column", "id=1", "--column", "label=2", "--column", "text=3"],
        ).exit_code
        == 0
    )
    assert stories(project)["71.json"]["text"] == '"No," she said, twice, loudly' and len(stories(project)) == 2
    project.ingest("table", write(tmp_path / "b.csv", ",text\n5,Five\n"), columns={"id": "1"})
    project.ingest(
        "table", write(tmp_path / "c.csv", "ann,5\n"), columns={"user_id": "1", "news_id": "2"}, header=False
    )
    assert [(row["user"], stories(project)["5"]["text"]) for row in engagements(project)] == [("own:ann", "Five")]


@pytest.mark.parametrize(
    ("cell", "accounts"),
    [
        ("['101', '102']", ["101", "102"]),
        ('["Ann Lee", "bo"]', ["Ann Lee", "bo"]),
        ("[101 102]", ["101", "102"]),
        ("101\t102", ["101", "102"]),
        ("ann;bo", ["ann", "bo"]),
        ("u1, u2", ["u1", "u2"]),
        ("[]", []),
        ("Lee, Ann", ["Lee, Ann"]),
        ("auth0|123", ["auth0|123"]),
    ],
)
def test_a_list_of_accounts_in_one_cell(project, cell, accounts):
    report = load(project, engagements=[{"news_id": "1", "user_id": id, "post_id": id} for id in (cell, "zed")])
    assert [row["user"][4:] for row in engagements(project)] == [*accounts, "zed"] and not report.rejected


def test_offsets_count_from_the_story(project, tmp_path):
    write(tmp_path / "set/a-shares.csv", "news_id,user_id,at\n1,ann,0.0\n1,bo,1.5\n2,cy,3\n")
    write(tmp_path / "set/news.csv", "id,text,published_at\n1,One,2020-03-01 12:00\n2,Two,\n")
    report = project.ingest("table", tmp_path / "set", offsets="minutes")
    assert [row["at"] for row in engagements(project)] == [NOON, NOON + 90, None] and len(report.rejected) == 1


@pytest.mark.parametrize("ending", ["\r", "\n"])
def test_half_a_row_is_no_story_and_unknown_stories_are_counted(project, tmp_path, ending):
    shares = f"news_id,user_id,text\na1,u1,first half{ending}second half, with a comma\nb7,u2,fine\n"
    report = project.ingest("table", write(tmp_path / "a.csv", "id,text\na1,One\n"), write(tmp_path / "b.csv", shares))
    assert set(stories(project)) == {"a1", "b7"} and report.rejected[0].place.endswith("b.csv, line 3")
    assert "1 engagements name 1 stories" in report.notes[0] and "b7" in report.notes[0]


def test_a_json_file_for_each_post(project, tmp_path):
    for id, day in (("p1", "13/02/2020"), ("p2", "01/03/2020 12:00")):
        post = {"Data": {"id": id, "text": "Words", "date": day}, "comments": [{"user": f"{id}-{n}"} for n in (1, 2)]}
        write(tmp_path / f"posts/{id}.json", json.dumps(post, indent=1))
    write(tmp_path / "posts/about.json", {"id": "a/set", "title": "A set of posts"})
    write(tmp_path / "posts/README.md", "Made up.")
    write(tmp_path / "posts/cut.json", '{"Data": ')
    with pytest.raises(InputError, match=r"cut\.json"):
        project.ingest("table", tmp_path / "posts")
    report = project.ingest(
        "table", tmp_path / "posts", columns={"id": "data.id", "text": "data.text", "published_at": "data.date"}
    )
    assert list(stories(project)) == ["p1", "p2"] and stories(project)["p2"]["published_at"] == NOON
    assert "about.json" in report.notes[-1] and "README.md" in report.notes[-1] and len(report.rejected) == 1
    project.ingest("table", engagements=tmp_path / "posts", columns={"news_id": "data.id", "user_id": "comments.user"})
    assert [row["user"] for row in engagements(project)] == ["own:p1-1", "own:p1-2", "own:p2-1", "own:p2-2"]


def test_an_object_of_another_shape_is_reported(project, tmp_path):
    report = project.ingest("table", write(tmp_path / "a.json", [{"id": 1, "text": "One"}, {"post": {"id": 2}}]))
    assert [place for place, _ in report.rejected] == [f"{tmp_path}/a.json, item 2"]


def test_nested_parquet(project, tmp_path):
    pl.DataFrame([{"post": {"id": 7}, "users": [1, 2]}, {"post": {"id": 8}, "users": []}]).write_parquet(
        tmp_path / "a.parquet"
    )
    project.ingest("table", tmp_path / "a.parquet", columns={"news_id": "post.id", "user_id": "users"})
    assert [(row["story"], row["user"]) for row in engagements(project)] == [("own:7", "own:1"), ("own:7", "own:2")]


@pytest.mark.parametrize(
    "count", ["1250000", "1,250,000", "1.250.000", "1 250 000,00", "1250000.0", "1.25E+06", "１２５００００"]
)
def test_a_count_in_any_spelling(project, tmp_path, count):
    project.ingest("table", write(tmp_path / "a.csv", f"user_id;followers\n7;{count}\n"))
    assert project.user("7")["followers"] == 1_250_000


def test_a_table_of_accounts(either, tmp_path):
    rows = 'id;screen_name;followers_count;verified;created_at\n7;ann;"1,234";TRUE;2020-03-01 12:00\n8;bo;many;0;\n'
    report = either.ingest("table", write(tmp_path / "users.csv", rows))
    assert "loaded without its followers" in report.rejected[0].reason and not stories(either)
    either.ingest("table", write(tmp_path / "later.csv", "user_id,followers\n7,90.0\n"))
    fields = "name", "followers", "verified", "created_at"
    assert [tuple(map(row.get, fields)) for row in contents(either)["users"]] == [
        ("ann", 90, True, NOON),
        ("bo", None, False, None),
    ]
