"""Running detectors and baselines over the splits of a protocol."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from graphfnd.detect.base import Goal, require_labels
from graphfnd.detect.registry import detector_class
from graphfnd.encode.encoders import Encoders
from graphfnd.evaluate.baselines import BASELINES
from graphfnd.evaluate.protocols import Split
from graphfnd.graph import Graph
from graphfnd.progress import track
from graphfnd.workers import spread


def predictions(
    graph: Graph, splits: Sequence[Split], models: Mapping[str, tuple[str, Any]], encoders: Encoders
) -> tuple[pl.DataFrame, list[str]]:
    """Every test score of `models` (title → detector and settings) and the baselines, and training's notes."""
    tasks = [(split, title, models.get(title)) for title in (*models, *BASELINES) for split in splits]
    done = list(
        track(
            spread(_predict, tasks, graph, encoders.on_worker(), address=encoders.ray),
            "Folds",
            "fits",
            len(tasks),
        )
    )
    return pl.concat(table for table, _ in done), list(dict.fromkeys(notes[0] for _, notes in done if notes))


def _predict(
    task: tuple[Split, str, tuple[str, Any] | None], graph: Graph, encoders: Encoders
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    split, title, model = task
    scoring, notes = split.scoring_graph(graph), tuple[str, ...]()
    require_labels(scoring)
    if model is None:
        p_fake = BASELINES[title](scoring, split.test)
    else:
        detector, _ = detector_class(model[0]).fit(split.training_graph(graph), model[1], Goal(split.seed), encoders)
        p_fake, notes = detector.score(scoring, split.test, encoders), detector.notes
    columns = {
        "row": split.test.astype(int),
        "label": graph.labels[split.test],
        "domain": graph.domains[split.test],
    }
    return pl.DataFrame({"model": title, "seed": split.seed} | columns | {"p_fake": p_fake.astype(np.float64)}), notes
