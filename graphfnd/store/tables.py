"""Everything in the graph as plain tables, out and back in. Backups and exports are made of these."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import polars as pl

from graphfnd.records import (
    CORRECTIONS,
    ENGAGEMENTS,
    FACTCHECKS,
    FLOAT,
    FOLLOWS,
    MODELS,
    POSTS,
    RUNS,
    SCORES,
    SOURCES,
    STORIES,
    TELLINGS,
    TEXT,
    USERS,
    VERDICTS,
    Batch,
    Schema,
    by_node,
    conform,
)
from graphfnd.store import claims, factchecks, posts, runs, verdicts
from graphfnd.store.base import Session
from graphfnd.store.merge import merge
from graphfnd.store.outcome import Outcome

# In an order in which they can be loaded.
TABLES: dict[str, Schema] = {
    "forgotten": {"key": TEXT},
    "sources": SOURCES,
    "factchecks": FACTCHECKS,
    "stories": STORIES,
    "users": USERS,
    "engagements": ENGAGEMENTS,
    "follows": FOLLOWS,
    "verdicts": VERDICTS,
    "posts": POSTS,
    "tellings": TELLINGS,
    "arrivals": {"key": TEXT, "changed_at": FLOAT},
    "matches": {"key": TEXT, "factcheck": TEXT, "similarity": FLOAT},
    "ranks": {"key": TEXT, "suspicion": FLOAT, "reason": TEXT},
    "runs": RUNS,
    "scores": SCORES,
    "alerts": {"key": TEXT},
    "corrections": CORRECTIONS,
    "aliases": {"name": TEXT, "domain": TEXT},
    "models": MODELS,
}
_ROWS_PER_PART = 1_000_000


def dump(session: Session) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table in one or more parts of bounded size."""
    stories = session.read("read/stories").sort("key")
    yield "forgotten", pl.DataFrame({"key": sorted(session.tombstones())}, TABLES["forgotten"])
    yield "sources", session.read("read/sources")
    yield "factchecks", factchecks.read(session, factchecks.wordings(session)["id"])
    yield "stories", conform(stories, STORIES)
    users, profiles = session.read("read/user-nodes"), session.read("read/profiles")
    for start in range(0, users.height or 1, _ROWS_PER_PART):
        keys = users.select("key").slice(start, _ROWS_PER_PART)
        yield "users", keys.join(profiles, on="key", how="left", maintain_order="left")
    news = session.read("read/story-nodes")
    ends = {"user": by_node(users["node"], users["key"]), "story": by_node(news["node"], news["key"])}
    parts = stories.select("key", part=pl.col("engagements").cum_sum() // _ROWS_PER_PART)
    for part in parts.partition_by("part") or [parts]:
        rows = session.read_each("read/whole-shares", part["key"])
        named = (keys.gather(rows[end], null_on_oob=True).alias(end) for end, keys in ends.items())
        yield "engagements", rows.with_columns(named).drop_nulls(list(ends))
    yield "follows", session.read("read/all-follows")
    yield "verdicts", verdicts.read(session)
    counts = session.read("read/post-counts").sort("key")
    for part in counts.with_columns(part=pl.col("posts").cum_sum() // _ROWS_PER_PART).partition_by("part"):
        yield "posts", session.read_each("read/posts-in", part["key"])
    yield "tellings", claims.tellings(session)
    yield "matches", factchecks.matches(session, stories["key"]).select(list(TABLES["matches"]))
    yield "ranks", conform(session.read("read/statuses"), TABLES["ranks"]).drop_nulls("suspicion")
    yield "arrivals", session.read("read/arrivals")
    yield "runs", session.read("read/runs")
    yield "scores", conform(session.read("read/scores"), SCORES)
    yield "alerts", session.read("read/alerts")
    yield "corrections", session.read("read/corrections")
    yield "aliases", session.read("read/aliases")
    yield "models", session.read("read/models", which="all")


def load(session: Session, parts: Iterable[tuple[str, pl.DataFrame]]) -> Outcome:
    """What `dump` gave, into an empty graph, less what has been forgotten since."""
    outcome = Outcome()
    for is_merged, run in groupby(parts, lambda part: hasattr(Batch(), part[0])):
        if is_merged:
            merge(session, (Batch(**{table: rows}) for table, rows in run), outcome)
            continue
        for table, rows in run:
            if table == "forgotten":
                session.bar(session.tombstones().union(rows["key"]))
            elif table == "posts":
                session.load("add-posts", rows.filter(~pl.col("story").is_in(outcome.barred_stories)))
            elif table == "tellings":
                claims.add(session, rows)
            elif table == "matches":
                session.load("add-matches", rows.filter(~pl.col("key").is_in(outcome.barred_stories)))
            elif table == "scores":
                runs.add_scores(session, rows.filter(~pl.col("story").is_in(outcome.barred_stories)))
            else:
                session.load(f"set-{table}" if table in ("arrivals", "ranks") else f"add-{table}", rows)
    posts.drop_those_of(session, outcome.barred_users)
    return outcome
