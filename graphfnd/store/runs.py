"""The record of what ran, and the scores each run gave."""

import json
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import polars as pl

from graphfnd.records import RUNS, SCORES, conform, frame
from graphfnd.store.base import Session


def stamp() -> str:
    """A new name that sorts by time."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"


@dataclass(frozen=True)
class Run:
    """Made when the work starts."""

    kind: str  # ingest, detect or job
    name: str | None = None
    key: str = field(default_factory=stamp)
    started_at: float = field(default_factory=time.time)

    def save(self, session: Session, details: dict[str, Any], status: str = "ok", model: str | None = None) -> None:
        row = {"model": model, "status": status, "seconds": time.time() - self.started_at}
        session.load("add-runs", frame(RUNS, [vars(self) | row | {"details": json.dumps(details)}]))

    def end(self, session: Session, details: dict[str, Any], status: str) -> None:
        """For a run that was saved at its start."""
        seconds = time.time() - self.started_at
        session.write("write/run-ended", key=self.key, status=status, seconds=seconds, details=json.dumps(details))


def add_scores(session: Session, scores: pl.DataFrame) -> None:
    """Store scores, oldest first; each story also keeps its latest."""
    scores = conform(scores, SCORES)
    session.load("add-scores", scores)
    session.load("set-scores", scores.unique("story", keep="last"))
