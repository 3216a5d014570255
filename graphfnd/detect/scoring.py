"""Scores as people see them: ranked, with a headline, and with a caution where they rest on little."""

import numpy as np
import polars as pl

from graphfnd.detect.base import thin_evidence
from graphfnd.detect.models import SavedModel
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import NO_DOMAIN, Array, Graph
from graphfnd.records import headline

LITTLE_EVIDENCE = "little evidence"
NEW_DOMAIN = "no labels in this domain"


def score_table(graph: Graph, rows: Array, model: SavedModel, encoders: Encoders) -> pl.DataFrame:
    rows = graph.shuffled(rows, seed=0)
    p_fake = model.detector.score(graph, rows, encoders)
    table = graph.stories[rows].select(
        "id",
        pl.col("domain").replace(NO_DOMAIN, None),
        p_fake=pl.Series(p_fake, dtype=pl.Float64),
        caution=cautions(graph, rows, model),
        sharers=pl.Series(graph.sharer_counts[rows], dtype=pl.Int64),
        headline=headline(),
        namespace="namespace",
        story="key",
        engagements="engagements",
    )
    return table.sort("p_fake", descending=True, maintain_order=True)


def cautions(graph: Graph, rows: Array, model: SavedModel) -> pl.Series:
    is_new = ~np.isin(graph.domains[rows], list(model.card.labels))
    words = np.where(thin_evidence(graph, rows), LITTLE_EVIDENCE, np.where(is_new, NEW_DOMAIN, ""))
    return pl.Series(words.tolist(), dtype=pl.String).replace("", None)
