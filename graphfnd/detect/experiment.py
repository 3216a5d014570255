"""ADOSE's protocol: each domain in turn is new, and a simulated annotator reveals only the labels asked for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
import xxhash

from graphfnd.active.selectors import SELECTORS, Ask
from graphfnd.detect.base import Goal, require_labels
from graphfnd.detect.registry import detector_class
from graphfnd.encode.encoders import Encoders
from graphfnd.errors import InputError
from graphfnd.evaluate.metrics import measure
from graphfnd.evaluate.splits import split_off
from graphfnd.files import write_text
from graphfnd.graph import Array, Graph
from graphfnd.progress import track
from graphfnd.workers import spread

MAJORITY, NO_LABELS = "majority class", "no target labels"
FIGURES = ("accuracy", "fake_f1", "real_f1")

_TEST_SHARE = 0.3
_FORMAT_VERSION = 2


@dataclass(frozen=True)
class Experiment:
    model: str
    settings: Any
    rows: Array  # the labelled stories that take part
    strategies: Sequence[str]
    budget: float
    rounds: int
    widen: int
    on_validation: bool  # measure on a part of the target's training split, to choose settings

    @property
    def _arms(self) -> list[str]:
        return [*self.strategies, MAJORITY, NO_LABELS]

    def run(self, graph: Graph, seeds: Sequence[int], encoders: Encoders, folder: Path) -> pl.DataFrame:
        """A row for each target, seed, strategy and round. Finished parts are kept in `folder` and not run again."""
        targets = sorted(set(graph.domains[self.rows].tolist()))
        if len(targets) < 2:
            raise InputError(
                "The experiment needs labelled stories in two or more domains. Ingest more, or widen --domain."
            )
        kept = folder / self._fingerprint(graph)
        scenarios = [(target, seed) for seed in seeds for target in targets]
        saved = {scenario: kept / f"{targets.index(scenario[0])}-{scenario[1]}.json" for scenario in scenarios}
        results: dict[tuple[str, int], dict[str, Any]] = {
            scenario: json.loads(path.read_bytes()) if path.exists() else {} for scenario, path in saved.items()
        }
        tasks = [
            (*scenario, missing)
            for scenario in scenarios
            if (missing := [name for name in self._arms if name not in results[scenario]])
        ]
        finished = spread(
            self.scenario, tasks, graph, encoders.on_worker(), address=encoders.ray, device=encoders.device
        )
        for (target, seed, _), result in track(zip(tasks, finished, strict=True), "Scenarios", "scenarios", len(tasks)):
            results[target, seed] |= result
            write_text(saved[target, seed], json.dumps(results[target, seed]))
        return pl.DataFrame(
            {"target": target, "seed": seed, "strategy": name} | point
            for (target, seed), result in results.items()
            for name in self._arms
            for point in result[name]
        )

    def scenario(
        self, task: tuple[str, int, list[str]], graph: Graph, encoders: Encoders
    ) -> dict[str, list[dict[str, Any]]]:
        """One target and seed. Every strategy starts from the same model, and so does the run with no labels."""
        target, seed, strategies = task
        rows = self.rows
        # As in the paper: a random 70/30 split of every domain, with copies allowed on both sides.
        trains, tests = split_off(graph, rows, _TEST_SHARE, seed, copies_together=False)
        sources, pool = trains[graph.domains[trains] != target], trains[graph.domains[trains] == target]
        tests = tests[graph.domains[tests] == target]
        total = max(self.rounds, round(self.budget * len(pool)))
        if self.on_validation:
            pool, tests = split_off(graph, pool, _TEST_SHARE, seed, copies_together=False)
        if total > len(pool) or not len(tests):
            raise InputError(f"{target} has too few stories for {self.rounds} rounds. Leave it out with --domain.")
        unseen = graph.labelled_only(sources)
        require_labels(unseen)
        # The split was stratified, so its order must be drawn again without the labels.
        pool = unseen.shuffled(pool, seed)

        def point(number: int, labels: int, p_fake: Array) -> dict[str, Any]:
            figures = measure(graph.labels[tests], p_fake)
            return {"round": number, "labels": labels} | {name: figures[name] for name in FIGURES}

        majority = np.full(len(tests), graph.labels[pool].mean())
        results = {MAJORITY: [point(number, 0, majority) for number in range(self.rounds + 1)]}
        start = detector_class(self.model).learner(unseen, self.settings, Goal(seed, target, pool), encoders, tests)
        before = point(0, 0, start.candidates(tests).p_fake)
        for name in (name for name in strategies if name != MAJORITY):
            learner, revealed, results[name] = start.fork(), np.zeros(0, int), [before]
            for number in range(1, self.rounds + 1):
                if name != NO_LABELS:
                    count = total * number // self.rounds - len(revealed)
                    remaining = pool[~np.isin(pool, revealed)]
                    ranking = SELECTORS[name](learner.candidates(remaining), Ask(count, seed + number, self.widen))
                    revealed = np.r_[revealed, remaining[ranking[:count]]]
                learner.learn(graph.labelled_only(np.r_[sources, revealed]), last=number == self.rounds)
                results[name].append(point(number, len(revealed), learner.candidates(tests).p_fake))
        return results

    def _fingerprint(self, graph: Graph) -> str:
        choices = [
            _FORMAT_VERSION,
            self.model,
            self.settings,
            self.budget,
            self.rounds,
            self.widen,
            self.on_validation,
        ]
        data = np.sort(graph.story_marks[self.rows] + graph.labels[self.rows].astype(np.uint64))
        return xxhash.xxh3_64_hexdigest(msgspec.json.encode(choices) + data.tobytes())


def summarise(points: pl.DataFrame) -> pl.DataFrame:
    """For each strategy after the last round: the mean over domains, with its
    standard deviation over seeds, and the accuracy in each domain."""
    ends = points.filter(pl.col("round") == pl.col("round").max())
    by_seed = ends.group_by("strategy", "seed").agg(pl.mean(*FIGURES))
    overall = by_seed.group_by("strategy").agg(
        statistic for name in FIGURES for statistic in (pl.mean(name), pl.std(name).alias(f"{name}_sd"))
    )
    by_target = ends.pivot("target", index="strategy", values="accuracy", aggregate_function="mean")
    return overall.join(by_target, on="strategy").sort("accuracy", "strategy", descending=[True, False])
