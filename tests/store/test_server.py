import socket
import socketserver
import threading
import time
from contextlib import suppress

import pytest

from graphfnd import Project, sample
from graphfnd.errors import StoreError
from graphfnd.store import server_reads
from tests.helpers import assert_refused, contents, load, load_sample, write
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
    tables = sample.make(stories=200, users=8_000, sharers=200)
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


def test_reading_in_pages_gives_every_row_once(neo4j, new_project, monkeypatch):
    monkeypatch.setattr(server_reads, "_SCANS", dict.fromkeys(server_reads._SCANS, 60))  # 240 stories fill the last.
    monkeypatch.setattr(server_reads, "_ROWS_PER_FRAME", 70)
    on_server, embedded = new_project(neo4j), new_project()
    for project in (on_server, embedded):
        load_sample(project)
    tables = ("stories", "users", "engagements")
    assert contents(on_server, *tables) == contents(embedded, *tables)


def test_a_read_follows_the_leaders_bookmark_and_outlives_a_lost_connection(neo4j, new_project):
    load(project := new_project(neo4j), [{"id": "1", "text": "Words"}])
    sent, cuts = [], [b"with_sharers"]

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", neo4j.port)) as server:
                threading.Thread(target=self.relay, args=(server, self.request), daemon=True).start()
                self.relay(self.request, server)

        def relay(self, source, target):
            with suppress(OSError):
                while data := source.recv(1 << 16):
                    if source is self.request:
                        sent.append(data)
                        if cuts and cuts[0] in data:
                            return cuts.clear()
                    target.sendall(data)
            return None

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        with Project(project.folder, f"bolt://127.0.0.1:{relay.server_address[1]}") as elsewhere:
            assert elsewhere.stats()["news"] == 1 and not cuts
        relay.shutdown()
    reads = [data for data in sent if b"\x84mode\x81r" in data and b"RETURN 1" not in data]
    assert reads and all(b"bookmarks" in data for data in reads)
