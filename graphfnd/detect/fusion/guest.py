"""Another detector as an expert. It is trained once for each fit, so this is slow."""

from functools import cached_property
from typing import Any

import numpy as np

from graphfnd.detect.base import Detector, Goal
from graphfnd.detect.fusion.expert import Column, Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.registry import detector_class, settings_for
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph

# From log-odds to about the range of the linear experts' scores.
_SCALE = 4.0


class Guest(Expert):
    @property
    def name(self) -> str:
        return self.names[0]

    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        scores = np.zeros(plan.trains.shape)
        for fit in plan.fits:
            trains = plan.trains[:, fit]
            visible = graph.labelled_only(plan.rows[trains])
            detector, _ = detector_class(self.name).fit(visible, self._own_settings, Goal(plan.seed), encoders)
            if not trains.all():
                scores[~trains, fit] = self._score(detector, visible, plan.rows[~trains], encoders)
        self.state = detector.state()
        return {Column(self.name): scores}

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        return {Column(self.name): self._score(self._detector, graph, rows, encoders)}

    @property
    def _own_settings(self) -> Any:
        return settings_for(self.name, None, {"encoder": self.settings.encoder})

    @cached_property
    def _detector(self) -> Detector:
        return detector_class(self.name).restore(self._own_settings, self.state)

    def _score(self, detector: Detector, graph: Graph, rows: Array, encoders: Encoders) -> Array:
        return np.tanh(detector.candidates(graph, rows, encoders).margins / _SCALE)
