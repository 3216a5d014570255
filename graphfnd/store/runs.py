"""The record of what ran, and the scores each run gave."""

import json
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import polars as pl

from graphfnd.errors import GraphfndError, first_line
from graphfnd.records import INT, SCORES, TEXT, conform
from graphfnd.store.base import Session, Store

COUNTS = ("files", "news", "engagements", "rejected", "conflicts", "corrections", "scored", "quiet", "alerts")
_DETAILS = pl.Struct(dict.fromkeys(COUNTS, INT) | dict.fromkeys(("source", "errors"), pl.List(TEXT)))


def stamp() -> str:
    """A new name that sorts by time."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"


@dataclass
class Run:
    """Made when the work starts."""

    kind: str  # ingest, detect, job or forget
    name: str | None = None
    key: str = field(default_factory=stamp)
    started_at: float = field(default_factory=time.time)
    model: str | None = None
    status: str = "running"
    counts: Counter[str] = field(default_factory=Counter)
    source: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # what went wrong, whether or not it stopped the run

    def save(self, session: Session) -> None:
        row = {name: getattr(self, name) for name in ("key", "kind", "name", "model", "status", "started_at")}
        details = json.dumps({**self.counts, "source": self.source, "errors": self.errors}, ensure_ascii=False)
        details = details.encode(errors="replace").decode()  # A file's name need not be valid text.
        session.write("write/run", **row, seconds=time.time() - self.started_at, details=details)

    def end(self, session: Session, status: str | None = None) -> None:
        self.status = status or ("partial" if self.errors else "ok")
        self.save(session)


@contextmanager
def recorded(store: Store, run: Run) -> Iterator[Run]:
    """In the history from now on, however it ends. The block may end it together with its last write."""
    with store.presence(run.key):
        with store.writing() as session:
            for key in _lost(store, session):
                session.write("write/run-crashed", key=key)
            run.save(session)
        try:
            yield run
        except Exception as error:
            run.errors.append(str(error) if isinstance(error, GraphfndError) else first_line(error))
            with suppress(GraphfndError, OSError), store.writing() as session:  # The store may be what failed.
                run.end(session, "failed")
            raise
        if run.status == "running":
            with store.writing() as session:
                run.end(session)


def history(store: Store) -> pl.DataFrame:
    """records.RUNS, latest first, with the details as columns."""
    with store.reading() as session:
        lost, rows = _lost(store, session), session.read("read/runs")
    has_crashed = (pl.col("status") == "running") & pl.col("key").is_in(lost)
    status = pl.when(has_crashed).then(pl.lit("crashed")).otherwise("status")
    return rows.with_columns(pl.col("details").str.json_decode(_DETAILS), status=status).unnest("details")


def last_finished(store: Store, job: str) -> float | None:
    """When the job last ran to its end."""
    with store.reading() as session:
        return next(iter(session.read("read/last-finished", job=job)["at"]), None)


def _lost(store: Store, session: Session) -> set[str]:
    return {key for key in session.read("read/running")["key"] if not store.is_present(key)}


def add_scores(session: Session, scores: pl.DataFrame) -> None:
    """Store scores, oldest first; each story also keeps its latest."""
    scores = conform(scores, SCORES)
    session.load("add-scores", scores)
    session.load("set-scores", scores.unique("story", keep="last"))


def set_ranks(session: Session, ranks: pl.DataFrame) -> None:
    session.load("set-ranks", ranks.select("key", "suspicion", "reason"))


def prune_scores(session: Session, before: float, dry_run: bool) -> int:
    """Each story keeps its latest. Returns how many others there were."""
    count = session.read("read/old-scores", before=before).item()
    while not dry_run and session.read("read/old-scores", before=before).item():
        session.write("write/drop-old-scores", before=before)
    return count
