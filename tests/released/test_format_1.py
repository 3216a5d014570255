"""What release 0.1.0 stored opens whole, and scores as it did. make.py made the archive."""

import json
import tarfile
import time
from pathlib import Path

import pytest

from graphfnd import Project
from tests.helpers import contents, days_ago, load


@pytest.fixture
def released(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)  # The models name their encoder's folder relative to it.


def on_server(neo4j):
    graph = json.loads(Path("neo4j-graph.json").read_text())
    for label in {label for _, label, _ in graph["nodes"]}:
        rows = [[number, properties] for number, own, properties in graph["nodes"] if own == label]
        neo4j.run(f"UNWIND $rows AS row CREATE (n:{label}:Made) SET n = row[1], n.made = row[0]", rows=rows)
    for kind in {kind for *_, kind, _ in graph["edges"]}:
        neo4j.run(
            "MATCH (n:Made) WITH n ORDER BY n.made WITH collect(n) AS nodes UNWIND $rows AS row "
            f"WITH nodes[row[0]] AS a, nodes[row[1]] AS b, row CREATE (a)-[e:{kind}]->(b) SET e = row[2]",
            rows=[
                [*map(sorted(node[0] for node in graph["nodes"]).index, (a, b)), properties]
                for a, b, own, properties in graph["edges"]
                if own == kind
            ],
        )
    neo4j.run("MATCH (n:Made) REMOVE n:Made, n.made")
    return Project("neo4j", neo4j.uri)


def assert_whole(project, name):
    expected = json.loads(Path(f"{name}.json").read_text())
    for table, rows in contents(project, *expected["tables"]).items():
        before = expected["tables"][table]
        assert sorted(({column: row[column] for column in before[0]} for row in rows), key=repr) == before, table
    assert project.models().query("current").model.item() == expected["current"]
    assert (project.story("sample-140")["label"], project.story("sample-142")["label"]) == ("fake", None)

    for model, scores in expected["scores"].items():
        del scores["sample-141"]  # A person could not tell, so it is checked.
        # The other models use an encoder, whose precision depends on the processor.
        tolerance = 1e-6 if model == expected["current"] else 0.03
        assert dict(project.detect(model=model)[["id", "p_fake"]].values) == pytest.approx(scores, abs=tolerance)
    assert project.explain("sample-150")["sharers"]

    load(project, engagements=[{"news_id": "sample-150", "user_id": user} for user in ("account-0", "newcomer")])
    assert project.stats()["users"] == len(expected["tables"]["users"]) + 1  # account-0 stays forgotten.
    project.retrain()
    new, old, *_ = project.models().itertuples()
    assert new.target == "storms" and abs(new.labels - old.labels) <= 1


def test_an_embedded_project(released):
    assert_whole(Project("embedded"), "embedded")


def test_a_project_on_neo4j(released, neo4j):
    with on_server(neo4j) as project:
        assert_whole(project, "neo4j")


def test_a_backup(released, either):
    either.restore("backup.zip")
    assert_whole(either, "embedded")


def test_the_journal_and_the_splits(released):
    figures = Project("embedded").evaluate(splits="splits.json", settings={"experts": "wording"}).figures
    assert figures.stories[0] == 141
    Path("embedded/graph.lbug").unlink()
    assert [verdict["label"] for verdict in Project("embedded").story("sample-142")["verdicts"]] == [
        "withdrawn",
        "real",
    ]


@pytest.mark.parametrize(("days", "quiet"), [(6, 0), (8, 47)])
def test_its_stories_go_quiet_from_when_they_were_loaded(released, days, quiet):
    made = json.loads(Path("embedded.json").read_text())["tables"]["runs"][0]["started_at"]
    with days_ago((time.time() - made) / 86_400 - days):
        assert Project("embedded").run_job("daily").counts == {"scored": 47, "quiet": quiet}
