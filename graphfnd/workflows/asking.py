"""Questions about the whole project: its totals, its history, and Cypher."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.analysis import named
from graphfnd.errors import GraphMemoryError, InputError
from graphfnd.records import FAKE, REAL
from graphfnd.results import Stats
from graphfnd.settings import REJECTED
from graphfnd.store import questions, runs
from graphfnd.workspace import Workspace


def stats(space: Workspace) -> Stats:
    with space.store.reading() as session:
        coverage, users = questions.coverage(session)
    return Stats(
        news=int(coverage["news"].sum()),
        users=users,
        engagements=int(coverage["engagements"].sum()),
        domains=coverage["domain"].drop_nulls().n_unique(),
        labelled=int(coverage.filter(pl.col("label").is_in([FAKE, REAL]))["news"].sum()),
        coverage=coverage.to_dicts(),
    )


def domains(space: Workspace) -> list[str]:
    with space.store.reading() as session:
        return questions.domains(session)


def history(space: Workspace, name: str | None, everything: bool) -> pl.DataFrame:
    with space.store_of_history() as store:
        past = runs.history(store).filter(pl.lit(everything) | (pl.col("kind") == "job"))
    past = past.filter(name=name) if name else past
    return past.select(
        pl.col("key").alias("run"),
        *("kind", "name", "status"),
        (pl.col("started_at") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")).dt.truncate("1s"),
        *("seconds", *runs.COUNTS, "model"),
        source=pl.col("source").list.join(", ").replace("", None),
        error=pl.col("errors").list.join(" ").replace("", None),
    )


def rejections(space: Workspace, run: str) -> pl.DataFrame:
    """Each `reason` for which an ingest rejected rows, with their `count` and the first one's `place`."""
    if not (file := space.folder / REJECTED / f"{Path(run).name}.csv").is_file():
        return pl.DataFrame()
    rows = pl.read_csv(file, infer_schema=False, glob=False)
    reasons = rows.group_by("reason", maintain_order=True).agg(pl.first("place"), count=pl.len())
    return reasons.sort("count", descending=True, maintain_order=True)


def query(
    space: Workspace,
    name: str | None,
    params: Mapping[str, Any] | None = None,
    cypher: str | None = None,
    timeout: float = 30,
    namespace: str | None = None,
) -> pl.DataFrame:
    if name and cypher is not None:
        raise InputError("Give a query's name or --cypher, not both.")
    if not name and cypher is None:
        return named.catalogue()

    def answer(unbounded: bool) -> pl.DataFrame:
        with space.store.reading(unbounded) as session:
            if name:
                return named.run(session, name, params or {}, namespace)
            return session.fetch_untrusted(cypher or "", params or {}, timeout)

    if name:  # What it needs depends on the data, so if the usual amount of memory is too little it gets more.
        with suppress(GraphMemoryError):
            return answer(unbounded=False)
    return answer(unbounded=True)
