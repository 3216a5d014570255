"""Stories as a detector's last layer sees them, which is all that a selector needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from graphfnd.graph import Array


@dataclass(frozen=True)
class Candidates:
    inputs: Array  # stories × features; a bias is a feature that is 1
    weights: Array  # `inputs @ weights` is the log-odds of fake
    views: Sequence[Array]  # for diversity: stories × features, zeros where a story lacks that view

    @classmethod
    def from_layers(cls, layers: Sequence[tuple[Array, Array, Array, Array]]) -> "Candidates":
        """From experts' two-class last layers: input, weight, bias, and each story's share of that expert.
        A product of such experts is the sum of their log-odds."""
        views = [hidden * share[:, None] for hidden, _, _, share in layers]
        inputs = np.hstack([*views, *(share[:, None] for *_, share in layers)], dtype=np.float32)
        weights = [weight[1] - weight[0] for _, weight, _, _ in layers] + [np.diff(bias) for _, _, bias, _ in layers]
        return cls(inputs, np.concatenate(weights), views)

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def margins(self) -> Array:
        return (self.inputs @ self.weights).astype(np.float64)

    @property
    def p_fake(self) -> Array:
        return expit(self.margins)

    def subset(self, rows: Array) -> "Candidates":
        return Candidates(self.inputs[rows], self.weights, [view[rows] for view in self.views])
