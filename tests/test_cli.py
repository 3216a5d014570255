import json
import subprocess
import sys

import pytest

from graphfnd import Project
from tests.helpers import assert_refused, load, load_sample, sample, write


def test_mistakes_get_one_line_with_cause_and_fix(project, cli, tmp_path):
    assert_refused(cli(project, "ingest", "pheme", tmp_path / "nowhere"), "nowhere", "does not exist")
    assert_refused(cli(project, "ingest", "weibo", write(tmp_path / "other/a.json", "{}").parent), "other", "--help")
    assert_refused(cli(project, "detect", "--as-of", "2024-01-01"), "graphfnd train")
    assert_refused(cli(project, "train"), "Too few labels")
    load(project, sample()[0].filter(label="fake"))
    assert_refused(cli(project, "train"), "both classes")
    load(project, sample()[0])
    assert_refused(cli(project, "train", "--model", "oracle"), "fusion")
    assert_refused(cli(project, "train", "--target", "sport"), "health")
    assert_refused(cli(project, "train", "--holdout", 20), "0.2")
    assert_refused(cli(project, "train", "--model", "mmht", "--set", "heads=3"), "heads")
    assert_refused(cli(project, "train", "--model", "mmht", "--device", "tpu"), "--device")


def test_csv_and_json_are_whole_and_the_table_says_when_it_is_not(project, cli):
    load_sample(project)
    assert "validation" in cli(project, "train").stdout
    assert len(json.loads(cli(project, "detect", "--format", "json").stdout)) == 40
    assert cli(project, "detect", "--format", "csv", "--limit", 3).stdout.count("\n") == 4
    table = cli(project, "detect")
    assert table.stdout.split()[:3] == ["id", "domain", "p_fake"] and "20 of 40" in table.stderr
    assert "nearest checked story" in cli(project, "explain", "sample-210").stdout


def test_nothing_to_score_is_not_an_error(project, cli):
    load(project, *sample())
    project.train()
    assert json.loads(cli(project, "detect", "--format", "json").stdout) == []
    assert cli(project, "select", "--domain", "health", "--format", "csv").stdout.startswith("id,label,text,")


def test_a_story_cannot_drive_the_terminal(project, cli):
    load(project, [{"id": "1", "text": "\x1b]0;title\x07 and more"}])
    assert "\x1b" not in cli(project, "query", "--cypher", "MATCH (n:News) RETURN n.text").stdout


@pytest.mark.parametrize(
    ("arguments", "unloaded"),
    [
        (["--help"], "polars"),
        (["stats"], "torch"),
        (["ingest", "table", "a.csv"], "torch"),
        (["query", "common-users"], "torch"),
    ],
)
def test_quick_commands_leave_heavy_libraries_unloaded(tmp_path, arguments, unloaded):
    write(tmp_path / "a.csv", "id,text\n1,One\n")
    write(tmp_path / "graphfnd-project/graphfnd.toml", "")
    command = [sys.executable, "-X", "importtime", "-m", "graphfnd", *arguments]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert " click\n" in imports and f" {unloaded}\n" not in imports


@pytest.mark.parametrize(
    "command",
    [
        *("stats", "models", "rollback", "detect", "train", "retrain", "select", "audit", "evaluate", "serve"),
        *("job history", "job run daily", "query common-users", "explain 1", "label 1 fake", "draw a.svg"),
        *("export out", "backup out.zip", "forget --user 1 --namespace own"),
    ],
)
def test_a_mistyped_project_is_named_and_nothing_is_made(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert_refused(cli(Project("mistyped"), *command.split()), "no project", "mistyped")
    assert not list(tmp_path.iterdir())
