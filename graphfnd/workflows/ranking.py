"""Ranking stories before there is a model."""

from collections.abc import Sequence

import polars as pl

from graphfnd.analysis.coordination import coordinated_sharers
from graphfnd.claims.suspicion import suspicions
from graphfnd.results import Match
from graphfnd.store import factchecks, questions, runs, sources, verdicts
from graphfnd.workspace import Workspace


def rank(space: Workspace, keys: Sequence[str], match: Match | None = None) -> pl.DataFrame:
    """The `key`, `suspicion` and `reason` of each of these stories. `match` stands in for their stored ones."""
    graph = space.graph_around(keys)
    with space.viewing() as (session, viewpoint):
        graph, has_ratings = graph.labelled_by(verdicts.labels(session, viewpoint.task)), sources.are_rated(session)
        known = questions.statuses(session, viewpoint, keys).select("key", "sharers", "growth")
        known = known.join(factchecks.matches(session, known["key"]), on="key", how="left")
    if match:
        known = known.with_columns(pl.lit(value).alias(name) for name, value in match.items() if value is not None)
    known = known.filter(graph.rows_of(known["key"]) >= 0)  # One may have come or gone between the two reads.
    rows = graph.rows_of(known["key"])
    known = known.with_columns(coordinated=pl.Series(coordinated_sharers(graph)[rows]))
    return known.select("key").hstack(suspicions(graph, rows, known, has_ratings, space.settings.ratings))


def rank_and_store(space: Workspace, run: runs.Run, keys: Sequence[str]) -> None:
    """Every verdict, rating and share may move any story, so a rank is never fresh and none is kept but the latest."""
    ranks = rank(space, keys)
    run.counts["scored"] = ranks.height
    with space.store.writing() as session:
        runs.set_ranks(session, ranks)
