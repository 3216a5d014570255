"""Models of formats 1 and 2 learnt from pictures as they are stored, and keep their scores by seeing them so."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NoReturn

from graphfnd.active.candidates import Candidates
from graphfnd.detect.base import EVIDENCE, Detector, State
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph
from graphfnd.results import Evidence


class WithRawPictures(Detector):
    def __init__(self, saved: Detector) -> None:
        self._saved, self.settings = saved, saved.settings

    def candidates(self, graph: Graph, rows: Array, encoders: Encoders) -> Candidates:
        return self._saved.candidates(graph, rows, replace(encoders, raw_pictures=True))

    def score(self, graph: Graph, rows: Array, encoders: Encoders) -> Array:
        return self._saved.score(graph, rows, replace(encoders, raw_pictures=True))

    def evidence(
        self, graph: Graph, rows: Array, encoders: Encoders, parts: Collection[str] = EVIDENCE
    ) -> list[Evidence]:
        return self._saved.evidence(graph, rows, replace(encoders, raw_pictures=True), parts)

    def state(self) -> State:
        return self._saved.state()

    @classmethod
    def fit(cls, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError("It only stands for a model that is already loaded.")

    restore = fit
