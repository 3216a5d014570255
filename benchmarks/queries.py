"""The named queries on FakeNewsNet, on both engines."""

import os

from benchmarks.timing import loaded, seconds
from graphfnd import Project
from graphfnd.store import queries as library
from tests import neo4j_server


def named(data, scratch):
    project = loaded(data, scratch, "fakenewsnet")
    story = project.triage(status="fake", limit=1)["stories"][0]["id"]
    given = {
        "story": story,
        "user": project.query("top-spreaders").user[0],
        "domain": "politifact",
        "other": "gossipcop",
    }

    def run_all(project, engine):
        for name in library.names("analysis"):
            needed = {
                key: given[key]
                for key, parameter in library.load(f"analysis/{name}").parameters.items()
                if parameter.default is None
            }
            print(f"{name}, {engine}: {seconds(lambda: project.query(name, needed), 2):.2f} s", flush=True)  # noqa: B023

    run_all(project, "embedded")
    with neo4j_server.running() as server:
        os.environ["NEO4J_PASSWORD"] = server.password
        with Project(scratch / "queried", server.uri) as on_server:
            on_server.ingest("fakenewsnet", data / "fakenewsnet")
            run_all(on_server, "Neo4j")
