"""What fusion asks of an expert."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

from graphfnd.detect.base import State
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.tuning import Tuning
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.likeness import LEAD_TOKENS
from graphfnd.encode.pretrained import TextModel
from graphfnd.graph import Array, Graph


class Column(NamedTuple):
    """A score is signed evidence that the combiner may weigh directly, and is 0 where the expert has nothing
    to go on. Any other column is a plain measurement, for the trees only."""

    expert: str
    detail: str = ""
    is_score: bool = True

    @property
    def name(self) -> str:
        return f"{self.expert}.{self.detail}" if self.detail else self.expert


Columns: TypeAlias = dict[Column, Array]


@dataclass
class Expert(ABC):
    joint_name: ClassVar[str | None] = None  # set by a class that fits several experts as one

    settings: Tuning
    names: list[str] = field(default_factory=list)  # the experts that it stands for
    state: State = field(default_factory=lambda: State({}, {}))

    @abstractmethod
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        """Fill `state`, and return each column as `Plan` says. Return nothing if the data has no such evidence."""

    @abstractmethod
    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns: ...


def lead_vectors(graph: Graph, rows: Array, settings: Tuning, encoders: Encoders) -> Array:
    """One vector for the title and lead of each story; zeros where it has no text."""
    vectors = encoders.texts([graph.texts[row] for row in rows], TextModel(settings.encoder, LEAD_TOKENS))
    return vectors * graph.has_text[rows, None]
