"""How good detectors and selectors are, and whether the data flatters them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.project.base import PathLike, to_pandas
from graphfnd.project.modelling import Modelling
from graphfnd.records import DEFAULT_TASK, moment
from graphfnd.store import verdicts

if TYPE_CHECKING:
    import pandas as pd

    from graphfnd.evaluate.protocols import Split
    from graphfnd.graph import Array, Graph


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    figures: "pd.DataFrame"  # a row for each model and domain, with intervals
    tests: "pd.DataFrame"  # the first model against each other
    predictions: "pd.DataFrame"
    notes: list[str]


@dataclass(frozen=True)
class ExperimentReport:
    summary: "pd.DataFrame"  # a row for each strategy
    rounds: "pd.DataFrame"  # a row for each target, seed, strategy and round


@dataclass(frozen=True)
class Audit:
    findings: list[str]
    shortcuts: "pd.DataFrame"
    copies: "pd.DataFrame"


class Measuring(Modelling):
    def evaluate(
        self,
        *models: str,
        protocol: str = "grouped",
        folds: int = 5,
        first_folds: int | None = None,
        seed: int = 0,
        seeds: int = 1,
        minutes: float | None = None,
        cut_off: str | None = None,
        as_of: str | None = None,
        domains: Sequence[str] = (),
        having: Sequence[str] = (),
        k: int = 20,
        task: str = DEFAULT_TASK,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        splits: PathLike | None = None,
        save_splits: PathLike | None = None,
        report: PathLike | None = None,
    ) -> Evaluation:
        """Train and test `models` (`fusion` unless named; `mmht:microhd` names a variant) beside the baselines."""
        from graphfnd.detect.evaluation import predictions
        from graphfnd.evaluate import protocols, statistics
        from graphfnd.evaluate.report import write_report
        from graphfnd.evaluate.splits import copy_groups

        chosen = {}
        for title in models or ["fusion"]:
            name, _, variant = title.partition(":")
            chosen[title] = (
                name,
                self.settings_for(name, preset, {**(settings or {}), **({"variant": variant} if variant else {})}),
            )
        graph = self.graph(task, as_of)
        if splits:
            protocol, parts = protocols.load_splits(Path(splits), graph)
        else:
            times = [None if time is None else moment(time) for time in (cut_off, as_of)]
            plan, rows = (
                protocols.Protocol(protocol, folds, minutes, *times),
                _taking_part(graph, domains, having),
            )
            parts = [
                part for number in range(seed, seed + seeds) for part in plan.splits(graph, rows, number)[:first_folds]
            ]
            parts = [self._without_later_verdicts(part, graph, task) for part in parts]
        if seeds > 1 and first_folds:
            raise InputError(
                "With --first-folds each seed tests other stories, so they cannot be pooled. Use one seed."
            )
        if save_splits:
            protocols.save_splits(Path(save_splits), graph, protocol, parts)

        scores, notes = predictions(graph, parts, chosen, self.encoders)
        groups = graph.remember("copies", copy_groups)
        figures, tests = statistics.figures(scores, groups, k), statistics.paired_tests(scores, groups)
        if report:
            write_report(Path(report), protocols.PROTOCOLS.get(protocol, protocol), figures, tests, scores, notes)
        named = scores.with_columns(id=graph.stories["id"].gather(scores["row"])).drop("row")
        return Evaluation(protocol, to_pandas(figures), to_pandas(tests), to_pandas(named), notes)

    def experiment(
        self,
        model: str = "adose",
        *,
        strategies: Sequence[str] = (),
        domains: Sequence[str] = (),
        having: Sequence[str] = (),
        budget: float = 0.1,
        rounds: int = 5,
        widen: int = 2,
        seed: int = 0,
        seeds: int = 3,
        on_validation: bool = False,
        task: str = DEFAULT_TASK,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        plot: PathLike | None = None,
    ) -> ExperimentReport:
        """Hold out each domain, label a `budget` share of it in `rounds`, and compare selectors. Resumes."""
        from graphfnd.active.selectors import SELECTORS
        from graphfnd.detect.experiment import Experiment, summarise
        from graphfnd.evaluate.report import write_budget_plot

        for name in strategies:
            require_known("strategy", name, SELECTORS)
        graph, compared = self.graph(task), list(dict.fromkeys([*(strategies or SELECTORS), "random"]))
        rows, chosen = _taking_part(graph, domains, having), self.settings_for(model, preset, settings)
        experiment = Experiment(model, chosen, rows, compared, budget, rounds, widen, on_validation)
        points = experiment.run(graph, range(seed, seed + seeds), self.encoders, self.folder / "experiments")
        if plot:
            write_budget_plot(Path(plot), points, budget)
        return ExperimentReport(to_pandas(summarise(points)), to_pandas(points))

    def audit(self, task: str = DEFAULT_TASK) -> Audit:
        """How well ids, dates, hosts and missing fields give the label away, and which stories are copies."""
        from graphfnd.evaluate import audit

        graph = self.graph(task)
        with self.store.reading() as session:
            conflicting = verdicts.standing(verdicts.read(session), task).filter(pl.col("label").is_null())
        shortcuts, copies = audit.shortcuts(graph), audit.copies(graph, conflicting["story"].to_list())
        return Audit(list(audit.findings(graph, shortcuts, copies)), to_pandas(shortcuts), to_pandas(copies))

    def _without_later_verdicts(self, split: "Split", graph: "Graph", task: str) -> "Split":
        """A story may train only if its label already stood at the cut-off."""
        if split.cut_off is None:
            return split
        with self.store.reading() as session:
            then = graph.labelled_by(verdicts.standing(verdicts.read(session), task, split.cut_off))
        return replace(split, train=split.train[then.labels[split.train] == graph.labels[split.train]])


def _taking_part(graph: "Graph", domains: Sequence[str], having: Sequence[str]) -> "Array":
    import numpy as np

    from graphfnd.detect.base import require_labels
    from graphfnd.evaluate.presence import presence

    rows = graph.labelled
    if domains:
        rows = np.intersect1d(rows, np.concatenate([graph.in_domain(name) for name in domains]))
    fields = presence(graph) | {"text": graph.stories["text"].is_not_null().to_numpy()} if having else {}
    for field in having:
        require_known("field", field, fields)
        rows = rows[fields[field][rows]]
    require_labels(graph.labelled_only(rows))
    return rows
