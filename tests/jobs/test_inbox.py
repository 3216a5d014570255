import json
import os

import pytest

from tests.helpers import assert_refused, configure, contents, engagements, load, only_on, stories, write
from tests.jobs.projects import JOB, LURID, trained

DROPPED = {
    "a-shares.csv": "news_id,user_id\n"
    + "".join(f"{id},account-{n}\n" for id in ("sample-230", "new") for n in range(50)),
    "b-news.csv": f"id,text,label,extra\nsample-230,A singer has married in secret,,\nnew,{LURID},fake,\n",
    "monday/c-more.csv": f"id,text,label\nnew,{LURID},real\n",
}


@only_on("embedded")
def test_the_inbox_does_and_reports_what_ingest_does(either, new_project, cli, tmp_path):
    (project, _), (by_hand, _) = trained(either), trained(new_project())
    before = project.explain("sample-230")["p_fake"]
    for folder in (project.folder / "inbox", tmp_path / "export"):
        for name, content in DROPPED.items():
            write(folder / name, content)
    expected = by_hand.ingest("table", tmp_path / "export")
    result = cli(project, "job", "run", "daily", "--format", "json")
    reported = json.loads(result.stdout)["ingest"]
    assert contents(project) == contents(by_hand)
    assert (reported["counts"], reported["conflicts"]) == (expected.counts, expected.conflicts)
    assert (len(reported["rejected"]), len(reported["conflicts"]), len(reported["notes"])) == (1, 1, 1)
    assert result.exit_code == 3 and all(word in result.stderr for word in ("Conflict: new", "Rejected:", "Note:"))
    assert project.job_history()[["files", "rejected", "conflicts"]].values.tolist() == [[3, 1, 1]]
    assert project.explain("sample-230")["p_fake"] == pytest.approx(before, abs=0.02)
    assert len(list(project.folder.glob("inbox/done/monday/*c-more.csv"))) == 1
    assert project.run_job("daily").ingest is None


def test_no_name_holds_up_the_inbox(project):
    project, _ = trained(project, experts="wording")
    inbox, stems = project.folder / "inbox", ["x" * 234, "x" * 250, "两" * 83, os.fsdecode(b"caf\xe9")]
    for number, stem in enumerate(stems):
        write(inbox / f"{stem}.csv", f"id,text\ngood-{number},Words\n,No id\n")
        write(inbox / f"{stem}b.csv", "what,is\nthis,file\n")
    write(inbox / "z.csv", "news_id,user_id\ngood-0,later\n")
    assert project.run_job("daily").counts["files"] == 5
    assert {f"good-{number}" for number in range(4)} <= set(stories(project))
    assert any(row["user"] == "own:later" for row in engagements(project))
    assert sorted(path.name for path in inbox.iterdir()) == ["done", "failed"]
    assert len(list(inbox.glob("failed/*"))) == 8 and "set aside" in project.job_history().error[0]


@pytest.mark.parametrize(
    ("setting", "named"),
    [("timezone = 'Mars'", "Mars"), ("namespace = 'a:b'", "a:b"), ("columns = { body = 'x' }", "body")],
)
def test_a_wrong_setting_is_not_blamed_on_the_files(project, cli, setting, named):
    project = configure(project, f"{JOB}{setting}\n")
    dropped = write(project.folder / "inbox/a.csv", "id,text\n1,Words\n")
    assert_refused(cli(project, "job", "run", "daily"), named)
    assert dropped.exists() and project.job_history().status.tolist() == ["failed"]


def test_a_table_has_the_same_role_in_a_folder_and_when_named(new_project, tmp_path):
    write(tmp_path / "export/posts.csv", "news_id,user_id,text,label\n1,ann,Words,fake\n")
    write(tmp_path / "export/shares.csv", "news_id,user_id,text,kind\n1,bo,Really?,reply\n")
    expected = load(
        clean := new_project(),
        [{"id": "1", "text": "Words", "label": "fake"}],
        [{"news_id": "1", "user_id": "bo", "text": "Really?", "kind": "reply"}],
    )
    for paths in ([tmp_path / "export"], sorted((tmp_path / "export").iterdir())):
        assert (project := new_project()).ingest("table", *paths, columns={"id": "news_id"}).counts == expected.counts
        assert contents(project) == contents(clean)
