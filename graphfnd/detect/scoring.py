"""Scores as people see them: ranked, with a headline, and with a caution where they rest on little."""

import numpy as np
import polars as pl

from graphfnd.detect.base import Detector, thin_evidence
from graphfnd.detect.models import SavedModel
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import NO_DOMAIN, Array, Graph
from graphfnd.progress import track
from graphfnd.records import headline, ranked
from graphfnd.workers import spread

LITTLE_EVIDENCE = "little evidence"
NEW_DOMAIN = "no labels in this domain"

_STORIES_PER_TASK = 8192


def score_table(graph: Graph, rows: Array, model: SavedModel, encoders: Encoders) -> pl.DataFrame:
    """`engagements` is how many of each story's its score saw."""
    rows = graph.shuffled(rows[rows >= 0], seed=0)  # One may have been erased since it was listed.
    parts = [rows[start : start + _STORIES_PER_TASK] for start in range(0, len(rows), _STORIES_PER_TASK)]
    scored = spread(
        _score, parts, model.detector, graph, encoders.on_worker(), address=encoders.ray, device=encoders.device
    )
    p_fake = np.concatenate([np.zeros(0), *track(scored, "Scoring", "parts", len(parts))])
    table = graph.stories[rows].select(
        "id",
        pl.col("domain").replace(NO_DOMAIN, None),
        p_fake=pl.Series(p_fake, dtype=pl.Float64),
        caution=cautions(graph, rows, model),
        sharers=pl.Series(graph.sharer_counts[rows], dtype=pl.Int64),
        headline=headline(),
        namespace="namespace",
        key="key",
        engagements=pl.Series(np.bincount(graph.engagements["story"], minlength=len(graph))[rows], dtype=pl.Int64),
    )
    return ranked(table)


def _score(rows: Array, detector: Detector, graph: Graph, encoders: Encoders) -> Array:
    return detector.score(graph, rows, encoders)


def cautions(graph: Graph, rows: Array, model: SavedModel) -> pl.Series:
    is_new = ~np.isin(graph.domains[rows], list(model.card.labels))
    words = np.where(thin_evidence(graph, rows), LITTLE_EVIDENCE, np.where(is_new, NEW_DOMAIN, ""))
    return pl.Series(words.tolist(), dtype=pl.String).replace("", None)
