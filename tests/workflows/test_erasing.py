import gzip
import io
import json
import shutil

import openpyxl
import polars as pl
import pytest

from graphfnd import Project
from graphfnd.graph import fingerprints
from graphfnd.ingest.request import Options
from graphfnd.ingest.scrubbing import scrub
from tests.helpers import assert_refused, configure, contents, die_in, load, only_on, picture, sample, traces, write
from tests.jobs.projects import JOB

NAME, STORY = "someone-who-asked-to-go", "taken-down"
OF_THE_ACCOUNT = NAME.encode(), fingerprints([f"own:{NAME}"]).tobytes()
NEWS = sample()[0].with_columns(pl.col("id").replace("sample-7", STORY))
SHARES = sample()[1].with_columns(
    pl.col("user_id").replace("account-0", NAME), pl.col("news_id").replace("sample-7", STORY)
)


@pytest.fixture
def desk(either):
    """With the data in its graph, its model, its report and its inbox's done/."""
    load(either, NEWS, SHARES)
    either.train(holdout=0.2)
    project = configure(either, JOB + "top = 48\n")
    write(project.folder / "inbox/shares.csv", SHARES.write_csv())
    write(project.folder / "inbox/news.jsonl", NEWS.write_ndjson())
    project.run_job("daily")
    return project


def test_a_forgotten_account_leaves_no_trace_and_stays_away(desk, new_project, tmp_path):
    assert {path.suffix for path in traces(desk, *OF_THE_ACCOUNT)} >= {".safetensors", ".csv", ".html"}
    desk.backup(tmp_path / "older.zip")
    assert desk.forget(NAME) == {"engagements": (SHARES["user_id"] == NAME).sum()}
    load(never_there := new_project(), NEWS, others := SHARES.filter(pl.col("user_id") != NAME))
    assert next(desk.folder.glob("inbox/done/*shares.csv")).read_text() == others.write_csv()

    def lose_the_graph():
        (desk.folder / "graph.lbug").unlink(missing_ok=True)

    comebacks = {
        "nothing": lambda: None,
        "the inbox": lambda: (write(desk.folder / "inbox/again.csv", SHARES.write_csv()), desk.run_job("daily")),
        "an older backup": lambda: desk.restore(tmp_path / "older.zip", replace=True),
        "a lost graph and an ingest": lambda: (lose_the_graph(), load(desk, NEWS, SHARES)),
        "a lost graph and a backup": lambda: (lose_the_graph(), desk.restore(tmp_path / "older.zip", replace=True)),
    }
    for name, comeback in comebacks.items():
        comeback()
        assert contents(desk) == contents(never_there) and desk.stats() == never_there.stats(), name
        assert not traces(desk, *OF_THE_ACCOUNT), name
    assert desk.detect().p_fake[0] > 0.5


@only_on("embedded")
def test_a_forgotten_story_leaves_no_trace_and_stays_away(desk, new_project, tmp_path):
    photos = [picture(tmp_path / f"{seed}.jpg", seed) for seed in (1, 2)]
    more = [{"id": STORY, "image": str(photos[1])}], [{"news_id": STORY, "user_id": "only-here"}]
    load(desk, [{"id": STORY, "image": str(photos[0])}])
    load(desk, *more)
    desk.label(STORY, "fake", note="a private note")
    desk.backup(tmp_path / "older.zip")
    signs = STORY.encode(), b"a private note", *(photo.read_bytes() for photo in photos)
    assert {path.name for path in traces(desk, *signs)} >= {"facts.json"} and len(
        list(desk.folder.glob("images/*"))
    ) == 2
    before = desk.detect().set_index("id").p_fake

    assert desk.forget(story=STORY) == {"engagements": (SHARES["news_id"] == STORY).sum() + 1}
    load(never_there := new_project(), NEWS.filter(pl.col("id") != STORY), SHARES.filter(pl.col("news_id") != STORY))
    assert contents(desk) == contents(never_there) and not traces(desk, *signs)
    assert "1 stories" in load(desk, *more).notes[0] and not traces(desk, *signs)
    desk.restore(tmp_path / "older.zip", replace=True)
    assert contents(desk, "stories", "engagements", "verdicts") == contents(
        never_there, "stories", "engagements", "verdicts"
    )
    assert not traces(desk, *signs) and not contents(desk, "corrections")["corrections"]
    assert (desk.detect().set_index("id").p_fake - before).abs().max() < 0.2


def test_a_forgotten_story_leaves_the_reports_and_the_others_stay(project):
    load(project, NEWS.with_columns(label=pl.when(pl.col("id") != STORY).then("label")), SHARES)
    load(project, [{"id": "other", "text": "Another story"}])
    project.train()
    project = configure(project, JOB)
    project.run_job("daily")
    assert len(traces(project, STORY.encode())) >= 5
    project.forget(story=STORY)
    assert not traces(project, STORY.encode()) and len(traces(project, b"Another story")) >= 5


@pytest.mark.parametrize(
    ("either", "moment"),
    [("neo4j", "graphfnd.store.merge:touch"), ("embedded", "graphfnd.detect.editing:forget")],
    indirect=["either"],
)
def test_a_killed_forget_is_finished_by_running_it_again(desk, moment):
    die_in(desk, moment, f"project.forget('{NAME}')")
    assert "barred" not in desk.forget(NAME)
    assert not traces(desk, *OF_THE_ACCOUNT) and desk.stats()["engagements"] == (SHARES["user_id"] != NAME).sum()


def test_a_model_in_training_forgets_too(project, monkeypatch):
    load(project, NEWS, SHARES)
    monkeypatch.setattr("graphfnd.workflows.training.by_domain", lambda *_: Project(project.folder).forget(NAME) and [])
    project.train()
    assert not traces(project, *OF_THE_ACCOUNT)


def test_a_wrong_namespace_erases_nothing_and_says_so(project, cli):
    load(project, NEWS, SHARES)
    assert_refused(cli(project, "forget", "--user", NAME, "--namespace", "onw"), "it is in own")
    assert_refused(cli(project, "forget", "--user", "nobody", "--namespace", "twiter"), "twitter")
    assert_refused(cli(project, "forget", "--user", "nobody"), "--namespace")
    assert_refused(cli(project, "forget"), "--story")
    barred = cli(project, "forget", "--user", "nobody", "--namespace", "own").stderr
    assert "nothing was erased" in barred and "Erased" not in barred
    assert not load(project, engagements=[{"news_id": STORY, "user_id": "nobody"}]).counts["users"]["added"]


ROWS = [["news_id", "user_id", "text"], ["7", "8", "kept\n7"], ["8", "7", "gone\nover two lines"], ["7", "77", "kept"]]


def as_file(name, rows):
    if name.endswith(".gz"):
        return gzip.compress(as_file(name.removesuffix(".gz"), rows))
    table, content = pl.DataFrame(rows[1:], rows[0], orient="row"), io.BytesIO()
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(content)
    else:
        {"csv": table.write_csv, "json": table.write_json, "jsonl": table.write_ndjson, "parquet": table.write_parquet}[
            name[2:]
        ](content)
    return content.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.json", "a.jsonl", "a.parquet", "a.xlsx"])
@pytest.mark.parametrize("is_packed", [False, True])
def test_only_the_accounts_rows_leave_a_file(new_project, tmp_path, name, is_packed):
    path = write(tmp_path / "export" / name, as_file(name, ROWS))
    if is_packed:
        path = tmp_path / shutil.make_archive(tmp_path / "export", "zip", path.parent)
    assert scrub(path, Options(), lambda what, key: (what, key) == ("user", "own:7"))
    (scrubbed := new_project()).ingest("table", path)
    (expected := new_project()).ingest("table", write(tmp_path / name, as_file(name, [*ROWS[:2], ROWS[3]])))
    assert contents(scrubbed) == contents(expected)


def test_rows_and_columns_that_were_not_loaded_go_if_they_hold_the_id(tmp_path):
    files = {
        "a.csv": ("news_id,user_id\n1,bo\n1,ann,too,many\n", "news_id,user_id\n1,bo\n"),
        "authors.csv": ("id,text,Author ID\n1,One,ann\nann,Two,bo\n", "id,text,Author ID\nann,Two,bo\n"),
        "b.txt": (json.dumps({"who": "ann"}) + "\nanna\n", "anna\n"),
    }
    for name, (before, after) in files.items():
        scrub(path := write(tmp_path / name, before), Options(), lambda *found: found == ("user", "own:ann"))
        assert path.read_text() == after
