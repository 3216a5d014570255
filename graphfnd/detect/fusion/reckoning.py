"""Fusion's whole computation for some stories, kept so that the evidence can be read off it."""

from dataclasses import dataclass

import lightgbm
import numpy as np

from graphfnd.detect.fusion.expert import Column, Columns
from graphfnd.graph import Array, Graph

BASE_RATE = Column("base rate")  # the intercept


@dataclass(frozen=True)
class Reckoning:
    graph: Graph  # as the experts saw it
    columns: Columns  # what the trees saw, in their order
    booster: lightgbm.Booster | None
    scores: Columns  # what the combiner saw
    weights: Columns  # for each of those, its weight in each story

    def of(self, place: int) -> "Reckoning":
        """For one of its stories."""
        columns, scores, weights = (
            {column: values[[place]] for column, values in part.items()}
            for part in (self.columns, self.scores, self.weights)
        )
        return Reckoning(self.graph, columns, self.booster, scores, weights)

    @property
    def terms(self) -> Array:
        """Stories × scores. They sum to the log-odds."""
        return np.column_stack([values * self.weights[column] for column, values in self.scores.items()])
