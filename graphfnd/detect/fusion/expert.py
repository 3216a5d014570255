"""What fusion asks of an expert."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from graphfnd.detect.base import State
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.settings import FusionSettings
from graphfnd.encode.encoders import Encoders, TextModel
from graphfnd.graph import Array, Graph

# Named `expert` or `expert.detail`. A score is signed evidence that the combiner may weigh directly, and
# is 0 where the expert has nothing to go on. A name with a ~ is a plain measurement, for the trees only.
Columns: TypeAlias = dict[str, Array]

TREES = "trees"  # the column made from all the others

_LEAD_TOKENS = 64


def owner(column: str) -> str:
    return column.replace("~", ".").partition(".")[0]


@dataclass
class Expert(ABC):
    settings: FusionSettings
    state: State

    @abstractmethod
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        """Fill `state`, and return each column as stories × fits. Return nothing if the data has no such evidence."""

    @abstractmethod
    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns: ...


def lead_vectors(graph: Graph, rows: Array, settings: FusionSettings, encoders: Encoders) -> Array:
    """One vector for the title and lead of each story; zeros where it has no text."""
    vectors = encoders.texts([graph.texts[row] for row in rows], TextModel(settings.encoder, _LEAD_TOKENS))
    return vectors * graph.has_text[rows, None]


def centre_of(vectors: Array) -> Array:
    present = vectors.any(1)
    return unit(vectors[present]).mean(0) if present.any() else np.zeros(vectors.shape[1], np.float32)


def centred(vectors: Array, centre: Array) -> Array:
    return unit((unit(vectors) - centre) * vectors.any(1, keepdims=True))


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
