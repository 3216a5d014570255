import threading
import time

import pytest

from graphfnd import sample
from graphfnd.errors import StoreError
from tests.helpers import assert_refused, contents, load, write
from tests.neo4j_server import free_port


def test_someone_elses_database_is_left_untouched(neo4j, new_project, cli, tmp_path):
    neo4j.run("CREATE (:Customer {name: 'x'})")
    constraints = neo4j.run("SHOW CONSTRAINTS YIELD name")
    table = write(tmp_path / "news.csv", "id,text\n1,Words\n")
    assert_refused(cli(new_project(neo4j), "ingest", "table", table), "not graphfnd's")
    assert neo4j.run("MATCH (n) RETURN labels(n)") == [[["Customer"]]]
    assert neo4j.run("SHOW CONSTRAINTS YIELD name") == constraints


def test_a_wrong_password_is_named_but_not_shown(neo4j, new_project, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    result = cli(new_project(neo4j), "stats")
    assert_refused(result, "NEO4J_PASSWORD")
    assert "not-the-password" not in result.output


def test_bad_addresses(project, cli):
    assert_refused(cli(project, "stats", "--neo4j", f"bolt://127.0.0.1:{free_port()}"), "Cannot reach")
    assert_refused(cli(project, "stats", "--neo4j", "localhost"), "bolt://")
    result = cli(project, "stats", "--neo4j", "bolt://me:hunter2@127.0.0.1")
    assert_refused(result, "NEO4J_PASSWORD")
    assert "hunter2" not in result.output


def test_an_ingest_cut_by_a_restart_is_mended_by_repeating_it(neo4j, new_project):
    tables = sample.make(stories=400, users=20_000, sharers=250)
    disturbed, undisturbed = new_project(neo4j), new_project()

    def restart_midway():
        deadline = time.monotonic() + 120
        while not neo4j.run("MATCH ()-[e:ENGAGED]->() RETURN count(e)")[0][0] and time.monotonic() < deadline:
            time.sleep(0.02)
        neo4j.kill_and_restart()

    restarter = threading.Thread(target=restart_midway)
    restarter.start()
    with pytest.raises(StoreError, match="run the command again"):
        load(disturbed, *tables)
    restarter.join()
    load(disturbed, *tables)
    load(undisturbed, *tables)
    assert contents(disturbed) == contents(undisturbed)
