"""How good detectors and selectors are, and whether the data flatters them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from graphfnd.active.selectors import SELECTORS
from graphfnd.detect import registry
from graphfnd.detect.base import Detector, require_labels
from graphfnd.detect.evaluation import Entrant, predictions
from graphfnd.detect.experiment import Experiment, summarise
from graphfnd.errors import InputError, require_known
from graphfnd.evaluate import audit as audits
from graphfnd.evaluate import protocols, report, statistics
from graphfnd.evaluate.presence import presence
from graphfnd.evaluate.protocols import Protocol as Protocol
from graphfnd.evaluate.splits import copy_groups
from graphfnd.graph import Array, Graph
from graphfnd.records import to_pandas
from graphfnd.results import Audit, Evaluation, ExperimentReport
from graphfnd.store import verdicts
from graphfnd.workflows.training import settings_for
from graphfnd.workspace import Workspace


@dataclass(frozen=True)
class Trial:
    """Which labelled stories take part, and with which seeds and settings."""

    space: Workspace
    task: str
    domains: Sequence[str]
    having: Sequence[str]
    seeds: range
    preset: str | None
    settings: Mapping[str, Any] | None

    def evaluate(
        self,
        models: Sequence[str | type[Detector]],
        protocol: Protocol,
        as_of: str | None,
        k: int,
        saved_splits: Path | None,
        save_splits: Path | None,
        html: Path | None,
    ) -> Evaluation:
        if len(self.seeds) > 1 and protocol.first_folds:
            raise InputError(
                "With --first-folds each seed tests other stories, so they cannot be pooled. Use one seed."
            )
        entrants = [self._entrant(model) for model in dict.fromkeys(models or ["fusion"])]
        if len({entrant.title for entrant in entrants}) < len(entrants):
            raise InputError("Two of the detectors have the same name. Rename a class.")
        graph, name = self.space.graph(self.task, as_of), protocol.name
        if saved_splits:
            name, splits = protocols.load_splits(saved_splits, graph)
        else:
            rows = self._rows(graph)
            splits = [
                self._as_known(split, graph) for seed in self.seeds for split in protocol.splits(graph, rows, seed)
            ]
        if save_splits:
            protocols.save_splits(save_splits, graph, name, splits)

        scores, notes = predictions(graph, splits, entrants, self.space.encoders)
        groups = graph.remember("copies", copy_groups)
        figures, tests = statistics.figures(scores, groups, k), statistics.paired_tests(scores, groups)
        if html:
            report.write_report(html, protocols.PROTOCOLS.get(name, name), figures, tests, scores, notes)
        named = scores.with_columns(id=graph.stories["id"].gather(scores["row"])).drop("row")
        return Evaluation(name, to_pandas(figures), to_pandas(tests), to_pandas(named), notes)

    def experiment(
        self,
        model: str,
        strategies: Sequence[str],
        budget: float,
        rounds: int,
        widen: int,
        on_validation: bool,
        plot: Path | None,
    ) -> ExperimentReport:
        for name in strategies:
            require_known("strategy", name, SELECTORS)
        graph, compared = self.space.graph(self.task), list(dict.fromkeys([*(strategies or SELECTORS), "random"]))
        experiment = Experiment(*self._model(model), self._rows(graph), compared, budget, rounds, widen, on_validation)
        points = experiment.run(graph, self.seeds, self.space.encoders, self.space.folder / "experiments")
        if plot:
            report.write_budget_plot(plot, points, budget)
        return ExperimentReport(to_pandas(summarise(points)), to_pandas(points))

    def _entrant(self, model: str | type[Detector]) -> Entrant:
        if isinstance(model, str):
            name, settings = self._model(model)
            return Entrant(model, registry.detector_class(name), settings)
        if not (isinstance(model, type) and issubclass(model, Detector)):
            raise InputError(f"{model!r} is not a detector. Pass a name, or a subclass of graphfnd.Detector itself.")
        return Entrant(model.__name__, model, dict(self.settings or {}))

    def _model(self, title: str) -> tuple[str, Any]:
        name, _, variant = title.partition(":")
        changes = {**(self.settings or {}), **({"variant": variant} if variant else {})}
        return name, registry.settings_for(name, None, settings_for(self.space, name, self.preset, changes))

    def _rows(self, graph: Graph) -> Array:
        rows = graph.labelled
        if self.domains:
            rows = np.intersect1d(rows, np.concatenate([graph.in_domain(name) for name in self.domains]))
        fields = presence(graph) | {"text": graph.stories["text"].is_not_null().to_numpy()} if self.having else {}
        for field in self.having:
            require_known("field", field, fields)
            rows = rows[fields[field][rows]]
        require_labels(graph.labelled_only(rows))
        return rows

    def _as_known(self, split: protocols.Split, graph: Graph) -> protocols.Split:
        """A story may train only if its label already stood at the cut-off."""
        if split.cut_off is None:
            return split
        with self.space.store.reading() as session:
            then = graph.labelled_by(verdicts.labels(session, self.task, as_of=split.cut_off))
        return replace(split, train=split.train[then.labels[split.train] == graph.labels[split.train]])


def audit(space: Workspace, task: str) -> Audit:
    graph = space.graph(task)
    with space.store.reading() as session:
        conflicting = verdicts.labels(session, task).filter(pl.col("label").is_null())["story"]
    shortcuts, copies = audits.shortcuts(graph), audits.copies(graph, conflicting.to_list())
    return Audit(list(audits.findings(graph, shortcuts, copies)), to_pandas(shortcuts), to_pandas(copies))
