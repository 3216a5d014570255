"""Ingest against its floor on the embedded engine, and against the usual way to load Neo4j."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import ladybug
import neo4j as driver_library
import polars as pl

from benchmarks.timing import loaded, report, seconds
from graphfnd import Project
from graphfnd.project import workspace_of
from graphfnd.records import key_parts
from graphfnd.store import queries, tables
from tests import neo4j_server

_MERGE_STORIES = "UNWIND $rows AS row MERGE (n:News {key: row.key}) SET n += row"
_MERGE_ENGAGEMENTS = """
UNWIND $rows AS row
MATCH (n:News {key: row.story})
MERGE (u:User {key: row.user})
ON CREATE SET u.namespace = row.namespace, u.id = row.id
MERGE (u)-[e:ENGAGED {post: row.post}]->(n)
SET e.parent = row.parent, e.kind = row.kind, e.at = row.at
"""


def embedded(data, scratch):
    for name in ("fakenewsnet", "pheme-veracity", "weibo-ced"):
        finished = finished_tables(loaded(data, scratch, name))
        ours, floor = [], []
        for _ in range(3):
            ours.append(seconds(lambda: Project(scratch / "ours").ingest(name.partition("-")[0], data / name)))  # noqa: B023
            floor.append(seconds(lambda: _parse(data / name)) + seconds(lambda: bare_copy(finished, scratch / "bare")))  # noqa: B023
            shutil.rmtree(scratch / "ours")
            (scratch / "bare").unlink()
        report(f"Ingest {name}, embedded", min(ours), "json and a bare COPY", min(floor))


def own_tables(data, scratch):
    """FakeNewsNet written as two CSV files with ISO times, against its own JSON files."""
    with workspace_of(loaded(data, scratch, "fakenewsnet")).store.reading() as session:
        stories, engagements, verdicts = (_table(session, name) for name in ("stories", "engagements", "verdicts"))

    def iso(column):
        return pl.from_epoch(column).dt.strftime("%Y-%m-%dT%H:%M:%SZ")

    news = stories.join(verdicts.select("label", key="story"), on="key", how="left")
    news.select(key_parts()[1], "domain", "label", "title", "text", "url", iso("published_at")).write_csv(
        scratch / "news.csv"
    )
    ids = {"news_id": key_parts("story")[1], "user_id": pl.col("user").str.strip_prefix("fakenewsnet-")}
    engagements.select("kind", iso("at"), post_id="post", parent_id="parent", **ids).write_csv(scratch / "shares.csv")
    del stories, engagements, news
    loads = {"table": [scratch / "news.csv", scratch / "shares.csv"], "fakenewsnet": [data / "fakenewsnet"]}
    times = {layout: [] for layout in loads}
    for layout, paths in 3 * list(loads.items()):
        times[layout].append(seconds(lambda: Project(scratch / "ours").ingest(layout, *paths)))  # noqa: B023
        assert Project(scratch / "ours").stats()["engagements"] == 2_340_613
        shutil.rmtree(scratch / "ours")
    report("Ingest fakenewsnet as two CSV files", min(times["table"]), "its JSON files", min(times["fakenewsnet"]))


def neo4j(data, scratch):
    """Each side has a new server, warmed up by loading PHEME three times, and two connections. The peer is charged for
    parsing the files, and is then handed finished rows."""

    def ours(server, name):
        os.environ["NEO4J_PASSWORD"] = server.password
        with Project(scratch / "on-server", server.uri) as project:
            return seconds(lambda: project.ingest(name.partition("-")[0], data / name))

    def peer(server, name):
        with workspace_of(loaded(data, scratch, name)).store.reading() as session:
            stories, engagements = _table(session, "stories"), _table(session, "engagements").sort("story")
        engagements = engagements.with_columns(*key_parts("user"))
        parsing = seconds(lambda: _parse(data / name))
        return parsing + seconds(lambda: _merge(server, stories, engagements))

    times = []
    for load in (ours, peer):
        with neo4j_server.running() as server:
            for _ in range(3):
                load(server, "pheme-veracity")
                server.wipe()
            times.append(load(server, "fakenewsnet"))
    report("Ingest fakenewsnet, Neo4j", times[0], "json, then batched UNWIND and MERGE", times[1])


def _merge(server, stories, engagements):
    with driver_library.GraphDatabase.driver(server.uri, auth=("neo4j", server.password)) as driver:
        for statement in queries.statements("schema/neo4j"):
            driver.execute_query(statement)

        def send(rows, text=_MERGE_ENGAGEMENTS):
            for part in rows.iter_slices(5_000):
                driver.execute_query(text, rows=part.to_dicts())

        send(stories, _MERGE_STORIES)
        # Divided as graphfnd divides them, so that the two seldom want the same lock.
        is_odd = engagements["user"].hash() % 2 == 1
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(send, [engagements.filter(~is_odd), engagements.filter(is_odd).reverse()]))


def _table(session, wanted):
    return pl.concat(rows for name, rows in tables.dump(session) if name == wanted)


def _parse(folder):
    for root, _, names in os.walk(folder):
        for name in names:
            if name.endswith(".json") and not name.startswith("."):
                with open(f"{root}/{name}", "rb") as file:  # noqa: PTH123
                    json.load(file)


def finished_tables(project):
    with workspace_of(project).store.reading(unbounded=True) as session:
        nodes = {
            name: session.fetch_untrusted(f"MATCH (n:{name}) RETURN n.*", {}, 600) for name in ("News", "User", "Post")
        }
        finished = nodes | {"ENGAGED": _table(session, "engagements").sort("story")}
    return {name: rows.to_arrow() for name, rows in finished.items() if rows.height}


def bare_copy(finished, path):
    with ladybug.Database(path) as database, ladybug.Connection(database) as connection:
        for statement in queries.statements("schema/ladybug"):
            connection.execute(statement)
        for table, rows in finished.items():
            connection.execute(f"COPY {table} FROM $rows", {"rows": rows})
