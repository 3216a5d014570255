import json
import zipfile

import pytest

from graphfnd.errors import InputError
from graphfnd.store.tables import TABLES
from tests.helpers import assert_refused, contents, load, load_sample, picture, picture_of, stories, write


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
        assert picture_of(moved, "shown").read_bytes() == (tmp_path / "a.jpg").read_bytes()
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
    assert_refused(cli(project, "backup", write(tmp_path / "notes.txt", "mine")), "left alone")
    assert (tmp_path / "notes.txt").read_text() == "mine"
