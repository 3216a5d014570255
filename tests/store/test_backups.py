import json
import zipfile

import pytest

from graphfnd.errors import InputError, StoreError
from graphfnd.project import workspace_of
from graphfnd.store.tables import TABLES
from tests.helpers import assert_refused, contents, die_in, load, load_sample, picture, picture_of, stories, write


@pytest.fixture
def full(project, tmp_path):
    load_sample(project)
    load(project, [{"id": "shown", "text": "With a picture", "image": str(picture(tmp_path / "a.jpg"))}])
    project.label("sample-230", "fake", by="ann")
    project.forget("account-0")
    project.train()
    project.detect()
    project.backup(tmp_path / "backup.zip")
    return project


def test_a_project_moves_to_neo4j_and_back(full, neo4j, new_project, tmp_path):
    on_server, back = new_project(neo4j), new_project()
    on_server.restore(tmp_path / "backup.zip")
    on_server.backup(tmp_path / "second.zip")
    back.restore(tmp_path / "second.zip")
    for moved in (on_server, back):
        assert contents(moved, *TABLES) == contents(full, *TABLES)
        assert moved.triage(limit=500) == full.triage(limit=500)
        assert moved.explain("sample-231")["p_fake"] == pytest.approx(full.explain("sample-231")["p_fake"])
        assert picture_of(moved, "shown") == (tmp_path / "a.jpg").read_bytes()
    assert "ann" in (back.folder / "verdicts.jsonl").read_text()


def test_restore_replaces_only_when_asked_and_keeps_what_was_there(full, new_project, cli, tmp_path):
    other = new_project()
    load(other, [{"id": "mine", "text": "Words"}])
    assert_refused(cli(other, "restore", tmp_path / "backup.zip"), "--replace")
    assert list(stories(other)) == ["mine"]
    other.restore(tmp_path / "backup.zip", replace=True)
    assert contents(other) == contents(full)
    other.restore(next(other.folder.glob("replaced-*.zip")), replace=True)
    assert list(stories(other)) == ["mine"]


def test_after_a_lost_file_a_restore_keeps_newer_verdicts(full, tmp_path):
    full.label("sample-231", "real")
    before = contents(full)
    (full.folder / "graph.lbug").unlink()
    full.restore(tmp_path / "backup.zip")
    assert contents(full) == before


def test_unusable_backups_are_refused_before_anything_is_removed(project, tmp_path):
    load(project, [{"id": "mine", "text": "Words"}])
    for name, version, member in (("newer", 99, "files/images/a"), ("outside", 1, "files/models/../../escaped")):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("manifest.json", json.dumps({"version": version, "parts": []}))
            archive.writestr(member, "x")
    write(tmp_path / "cut", (tmp_path / "newer").read_bytes()[:50])
    for name, message in (("newer", "newer graphfnd"), ("outside", "outside the project"), ("cut", "cut short")):
        with pytest.raises(InputError, match=message):
            project.restore(tmp_path / name, replace=True)
    assert list(stories(project)) == ["mine"]


def test_a_backup_does_not_overwrite_another_file(project, cli, tmp_path):
    load(project, [{"id": "mine", "text": "Words"}])
    assert_refused(cli(project, "backup", write(tmp_path / "notes.txt", "mine")), "left alone")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_name_in_the_graph_reaches_no_file_outside_the_project(project, tmp_path):
    load(project, [{"id": "1", "text": "Words"}])
    outside = write(project.folder / "images/../../outside.txt", "mine")
    with workspace_of(project).store.writing() as session:
        session.execute("MATCH (n:News) SET n.image = '../../outside.txt'", {})
    with pytest.raises(StoreError, match="outside the project"):
        project.forget(story="1")
    assert outside.exists()


def test_an_empty_project_does_not_replace_a_good_backup(full, either, new_project, cli, tmp_path):
    good = (tmp_path / "backup.zip").read_bytes()
    assert_refused(cli(either, "backup", tmp_path / "backup.zip"), "is empty")
    assert (tmp_path / "backup.zip").read_bytes() == good


@pytest.mark.parametrize(
    ("either", "moment"),
    [("neo4j", "graphfnd.store.runs:add_scores"), ("embedded", "graphfnd.store.backups:Backup.read")],
    indirect=["either"],
)
def test_a_killed_restore_never_passes_for_a_whole_project(full, either, cli, tmp_path, moment):
    load(either, [{"id": "mine", "text": "Words"}])
    either.label("mine", "fake")
    before = contents(either)
    die_in(either, moment, f"project.restore('{tmp_path}/backup.zip', replace=True)")
    if (result := cli(either, "stats")).exit_code:
        assert_refused(result, "`restore` again")
        assert_refused(cli(either, "backup", tmp_path / "backup.zip"), "`restore` again")
    else:
        assert contents(either) == before
    assert cli(either, "restore", tmp_path / "backup.zip", *["--replace"] * (not result.exit_code)).exit_code == 0
    assert contents(either) == contents(full) and either.detect().equals(full.detect())


@pytest.mark.parametrize("needs_repair", [False, True])
def test_a_read_only_project_gives_stats_and_a_backup(full, new_project, cli, tmp_path, monkeypatch, needs_repair):
    full.label("sample-231", "real")  # It is still only in the journal.
    if needs_repair:
        write(full.folder / "graph.lbug.wal", "torn")
    before = {path: path.read_bytes() for path in full.folder.rglob("*") if path.is_file()}
    with monkeypatch.context() as patch:  # The tests may run as root, whom permissions do not stop.
        patch.setattr("os.access", lambda path, *_, **__: not str(path).startswith(str(full.folder)))
        assert "241" in cli(full, "stats").stdout
        full.backup(tmp_path / "second.zip")
        assert_refused(cli(full, "label", "sample-232", "real"), "read-only")
    assert {path: path.read_bytes() for path in full.folder.rglob("*") if path.is_file()} == before
    (copy := new_project()).restore(tmp_path / "second.zip")
    assert contents(copy) == contents(full)
