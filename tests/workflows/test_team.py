"""Several project folders on one Neo4j."""

import shutil

import pytest

from graphfnd import Project
from graphfnd.graph import fingerprints
from tests.helpers import assert_refused, configure, load, load_sample, picture, picture_of, traces, write
from tests.jobs.projects import JOB


@pytest.fixture
def team(neo4j, new_project):
    first, second = (configure(new_project(neo4j), JOB) for _ in range(2))
    load_sample(first)
    with first, second:
        yield first, second


def test_two_folders_are_one_project(team, tmp_path):
    first, second = team
    first.train()
    assert second.detect().equals(first.detect())
    newer = second.train(seed=1).model
    assert [project.run_job("daily").counts["scored"] for project in (*team, *team)] == [40, 0, 0, 0]
    assert first.query(cypher="MATCH (m:Model) WHERE m.current RETURN m.name AS name").name.tolist() == [newer]
    assert first.rollback() == second.models().query("current").model.item() != newer

    load(second, [{"id": "shown", "text": "Words", "image": str(picture(tmp_path / "a.jpg"))}])
    assert picture_of(first, "shown") == (tmp_path / "a.jpg").read_bytes()
    assert not (second.folder / "models").exists() and not (second.folder / "images").exists()


def test_what_one_machine_forgets_leaves_the_others(team):
    first, second = team
    second.train()
    write(second.folder / "inbox/a.csv", "news_id,user_id\nsample-230,account-0\nsample-230,someone\n")
    second.run_job("daily")
    first.forget("account-0")
    assert not traces(first, fingerprints(["own:account-0"]).tobytes())
    second.run_job("daily")
    assert next(second.folder.glob("inbox/done/*a.csv")).read_text() == "news_id,user_id\nsample-230,someone\n"
    assert second.detect().equals(Project(second.folder).detect())


def test_a_machine_that_cannot_reach_the_files_is_told_what_to_share(team, cli, tmp_path):
    first, second = team
    first.train()
    expected = first.detect().to_json()
    moved = Project(first.folder.rename(tmp_path / "moved"))
    first.folder.mkdir()  # Another machine's folder of the same path is not the place.
    for command in ("detect", "train", "backup out.zip", "forget --user account-0"):
        assert_refused(cli(second, *command.split()), str(first.folder), "graphfnd share")
    assert second.triage()["total"] == 40 and len(second.models()) == 1 and moved.detect().to_json() == expected

    assert_refused(cli(moved, "share", "s3://key:secret@bucket"), "environment")
    assert moved.share(address := f"memory://{tmp_path.name}")["files"] == 4
    assert not list(moved.folder.glob("models/*")) and second.detect().to_json() == expected
    assert second.share(address)["files"] == 0
    second.backup(tmp_path / "backup.zip")
    (alone := Project(tmp_path / "alone")).restore(tmp_path / "backup.zip")
    assert alone.detect().to_json() == expected


def test_a_lost_place_can_be_given_up_and_a_backup_restored(team, tmp_path):
    first, second = team
    name = first.train().model
    second.backup(tmp_path / "backup.zip")
    shutil.rmtree(first.folder)
    second.share(tmp_path / "new", abandon=True)
    assert second.models().empty
    second.restore(tmp_path / "backup.zip", replace=True)
    assert set(second.detect().model) == {name} and (tmp_path / "new/models" / name).is_dir()


def test_a_folder_that_joins_brings_its_models(team, new_project):
    first, second = team
    current = first.train().model
    load_sample(earlier := new_project())
    own = earlier.train(seed=1).model
    shutil.copytree(earlier.folder / "models", second.folder / "models")
    assert dict(second.models()[["model", "current"]].values) == {current: True, own: False}
    assert len(first.detect(model=own)) == 40


def test_a_project_remembers_its_engine(neo4j, tmp_path, encoder, cli, monkeypatch):
    write(tmp_path / "p/graphfnd.toml", f"encoder = '{encoder}'\n{JOB}")
    with Project(tmp_path / "p", neo4j.uri) as project:
        load_sample(project)
        project.train()
    write(project.folder / "inbox/a.csv", "id,text\nnew,Words\n")
    assert cli(project, "job", "run", "daily").exit_code == 0
    assert neo4j.run("MATCH (n:News) RETURN count(n)") == [[241]] and not traces(project, neo4j.password.encode())

    (project.folder / "engine.json").unlink()  # As a project of 0.1.0 is, until its next write.
    assert_refused(cli(project, "job", "run", "daily"), "GRAPHFND_NEO4J_URI")
    assert not (project.folder / "graph.lbug").exists()
