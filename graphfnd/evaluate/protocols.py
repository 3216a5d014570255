"""Evaluation protocols: which stories train, which are tested, and what the graph held at the time."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.evaluate.splits import folds
from graphfnd.files import write_text
from graphfnd.graph import Array, Graph
from graphfnd.records import moment

PROTOCOLS = {
    "grouped": "cross-validation with copies of a story kept in one fold",
    "random": "cross-validation on random folds, as in the papers",
    "time": "forward in time, with one cut-off for all stories",
    "job": "forward in time, scoring later stories while they are young, as a job does",
    "latest": "the latest stories of each class and domain; not as-of",
    "domain": "each domain held out in turn",
    "early": "grouped cross-validation on each story's first engagements only",
}
_TEST_SHARE = 0.2
_FORMAT_VERSION = 2


@dataclass(frozen=True)
class Split:
    seed: int
    train: Array
    test: Array
    cut_off: int | None = None  # training sees the graph as it was then
    scored_at: int | None = None  # and scoring, as it was then
    minutes: float | None = None  # both see only this much of each story's spread
    age: float | None = None  # scoring sees only so many minutes of the stories after the cut-off

    def training_graph(self, graph: Graph) -> Graph:
        return self._view(graph, self.cut_off)

    def scoring_graph(self, graph: Graph) -> Graph:
        if self.age is None:
            return self._view(graph, self.scored_at)
        is_old = pl.lit(graph.started_at.fill_null(self.cut_off) <= self.cut_off).gather(pl.col("story"))
        by_then = (pl.col("at") <= self.cut_off).fill_null(True)
        seen = pl.when(is_old).then(by_then).otherwise(graph.minutes_in < self.age)
        return self._view(graph.keeping(seen), self.scored_at)

    def _view(self, graph: Graph, time: int | None) -> Graph:
        if self.minutes is not None:
            window = graph.minutes_in <= self.minutes
            early = graph.remember(f"first {self.minutes}", lambda whole: whole.keeping(window))
            graph = early.relabelled(graph.labels)
        return (graph if time is None else graph.as_of(time)).labelled_only(self.train)


@dataclass(frozen=True)
class Protocol:
    name: str
    folds: int = 5
    first_folds: int | None = None  # run only so many
    minutes: float | None = None
    cut_off: int | None = None
    scored_at: int | None = None

    @classmethod
    def of(
        cls, name: str, folds: int, first_folds: int | None, minutes: float | None, *times: str | None
    ) -> "Protocol":
        return cls(name, folds, first_folds, minutes, *(None if time is None else moment(time) for time in times))

    def splits(self, graph: Graph, rows: Array, seed: int) -> list[Split]:
        require_known("protocol", self.name, PROTOCOLS)
        if self.name in ("early", "job") and self.minutes is None:
            raise InputError(f"The {self.name} protocol needs a window. Add --minutes N.")
        if self.minutes is not None and not graph.engagements["at"].count():
            raise InputError("No engagement has a time, so none can be called early. Leave out --minutes.")
        if self.name in ("time", "job", "latest"):
            return [self._by_time(graph, rows, seed)]
        part = (
            graph.domains[rows]
            if self.name == "domain"
            else folds(graph, rows, self.folds, seed, self.name != "random")
        )
        if len(set(part)) < 2:
            raise InputError(f"The labelled stories cannot be divided for the {self.name} protocol. Choose another.")
        names = np.unique(part)[: self.first_folds]
        return [Split(seed, rows[part != name], rows[part == name], minutes=self.minutes) for name in names]

    def _by_time(self, graph: Graph, rows: Array, seed: int) -> Split:
        started = graph.started_at.to_numpy()
        rows = rows[~np.isnan(started[rows])]
        if not len(rows):
            raise InputError(f"No labelled story has a time, which the {self.name} protocol needs. Choose another.")
        if self.name == "latest":
            strata = pl.DataFrame({"at": started[rows], "label": graph.labels[rows], "domain": graph.domains[rows]})
            latest = pl.col("at") > pl.col("at").quantile(1 - _TEST_SHARE, "lower").over("label", "domain")
            is_test = strata.select(latest).to_series().to_numpy()
            return Split(seed, rows[~is_test], rows[is_test], minutes=self.minutes)
        cut_off = int(np.quantile(started[rows], 1 - _TEST_SHARE)) if self.cut_off is None else self.cut_off
        later = rows[(started[rows] > cut_off) & (started[rows] <= (self.scored_at or np.inf))]
        if not len(later):
            raise InputError("No labelled story starts between the cut-off and the scoring time. Move --cut-off.")
        minutes, age = (None, self.minutes) if self.name == "job" else (self.minutes, None)
        return Split(seed, rows[started[rows] <= cut_off], later, cut_off, self.scored_at, minutes, age)


class _SavedSplit(msgspec.Struct):
    seed: int
    train: list[str]
    test: list[str]
    cut_off: int | None
    scored_at: int | None
    minutes: float | None
    age: float | None = None  # not in format 1


class _SavedSplits(msgspec.Struct):
    version: int
    protocol: str
    splits: list[_SavedSplit]


def save_splits(path: Path, graph: Graph, protocol: str, splits: list[Split]) -> None:
    listed = [
        vars(split) | {"train": graph.keys_of(split.train), "test": graph.keys_of(split.test)} for split in splits
    ]
    write_text(path, json.dumps({"version": _FORMAT_VERSION, "protocol": protocol, "splits": listed}))


def load_splits(path: Path, graph: Graph) -> tuple[str, list[Split]]:
    try:
        saved = msgspec.json.decode(path.read_bytes(), type=_SavedSplits)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a file of splits ({error}). Make one with --save-splits.") from None
    if saved.version > _FORMAT_VERSION:
        raise InputError(f"{path} was saved by a newer graphfnd. Upgrade graphfnd.")
    labelled, splits = set(graph.keys_of(graph.labelled)), []
    for split in saved.splits:
        if unknown := sorted({*split.train, *split.test} - labelled):
            raise InputError(f"{path} names {unknown[0]}, which is not a labelled story here. Ingest the same data.")
        if set(split.train) & set(split.test):
            raise InputError(f"{path} has a split that tests on its own training stories. Save the splits again.")
        rows: dict[str, Any] = {"train": graph.rows_of(split.train), "test": graph.rows_of(split.test)}
        splits.append(Split(**msgspec.structs.asdict(split) | rows))
    return saved.protocol, splits
