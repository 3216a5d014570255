"""Another detector as an expert. It is trained once for each fit, so this is slow."""

from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from graphfnd.detect.base import Detector, Goal
from graphfnd.detect.fusion.expert import Column, Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.registry import detector_class, settings_for
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph

# From log-odds to about the range of the linear experts' scores.
_SCALE = 4.0
# Those models saved none. These have had other defaults since.
_SETTINGS_OF_FORMAT_1 = {"mmht": {"sentences": 16}, "adose": {}}


class Guest(Expert):
    @property
    def name(self) -> str:
        return self.names[0]

    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        scores, settings = np.zeros(plan.trains.shape), self._settings_with({})
        for fit in plan.fits:
            trains = plan.trains[:, fit]
            visible = graph.labelled_only(plan.rows[trains])
            detector, _ = detector_class(self.name).fit(visible, settings, Goal(plan.seed), encoders)
            if not trains.all():
                scores[~trains, fit] = self._score(detector, visible, plan.rows[~trains], encoders)
        self.state = detector.state()
        self.state.facts["settings"] = msgspec.to_builtins(settings)
        return {Column(self.name): scores}

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        return {Column(self.name): self._score(self._detector, graph, rows, encoders)}

    def _settings_with(self, changes: dict[str, Any]) -> Any:
        return settings_for(self.name, None, changes | {"encoder": self.settings.encoder})

    @cached_property
    def _detector(self) -> Detector:
        saved = self.state.facts.get("settings", _SETTINGS_OF_FORMAT_1[self.name])
        return detector_class(self.name).restore(self._settings_with(saved), self.state)

    def _score(self, detector: Detector, graph: Graph, rows: Array, encoders: Encoders) -> Array:
        return np.tanh(detector.candidates(graph, rows, encoders).margins / _SCALE)
