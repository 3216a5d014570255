"""Running detectors and baselines over the splits of a protocol."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphfnd.detect.base import Detector, Goal, require_labels
from graphfnd.encode.encoders import Encoders
from graphfnd.errors import ModelError
from graphfnd.evaluate.baselines import baselines
from graphfnd.evaluate.protocols import Split
from graphfnd.graph import Array, Graph
from graphfnd.progress import track
from graphfnd.workers import spread


class Entrant(NamedTuple):
    title: str
    kind: type[Detector]
    settings: Any


def predictions(
    graph: Graph, splits: Sequence[Split], entrants: Sequence[Entrant], encoders: Encoders
) -> tuple[pl.DataFrame, list[str]]:
    """Every test score of the entrants and the baselines, and training's notes."""
    tasks = [(split, entrant) for entrant in (*entrants, None) for split in splits]
    done = list(
        track(
            spread(_predict, tasks, graph, encoders.on_worker(), address=encoders.ray, device=encoders.device),
            "Folds",
            "fits",
            len(tasks),
        )
    )
    return pl.concat(table for table, _ in done), list(dict.fromkeys(notes[0] for _, notes in done if notes))


def _predict(
    task: tuple[Split, Entrant | None], graph: Graph, encoders: Encoders
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """With no entrant, the baselines."""
    split, entrant = task
    scoring = split.scoring_graph(graph)
    require_labels(scoring)
    if entrant is None:
        return _table(graph, split, baselines(scoring, split.test, split.seed, split.age)), ()
    goal = Goal(split.seed, validates=False)
    detector, _ = entrant.kind.fit(split.training_graph(graph), entrant.settings, goal, encoders)
    p_fake = np.asarray(detector.score(scoring, split.test, encoders), np.float64)
    if p_fake.shape != split.test.shape or not ((p_fake >= 0) & (p_fake <= 1)).all():
        raise ModelError(f"{entrant.title}.score must return one probability from 0 to 1 for each row, in their order.")
    return _table(graph, split, {entrant.title: p_fake}), detector.notes


def _table(graph: Graph, split: Split, scores: Mapping[str, Array]) -> pl.DataFrame:
    columns = {"row": split.test.astype(int), "label": graph.labels[split.test], "domain": graph.domains[split.test]}
    return pl.concat(
        pl.DataFrame({"model": title, "seed": split.seed} | columns | {"p_fake": p_fake})
        for title, p_fake in scores.items()
    )
