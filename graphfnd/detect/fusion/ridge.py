"""Ridge regression for all of a plan's fits at once, by conjugate gradients on the dual.

A domain adds weights of its own to the shared ones, which is the kernel x·y (1 + own · [same domain]).
Time and memory grow with the number of non-zero features, never with its square.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from graphfnd.detect.fusion.plan import Plan
from graphfnd.graph import Array

Features: TypeAlias = Array | sparse.csr_array

# The targets are centred, so a small constant feature is enough, and a large one slows convergence.
_INTERCEPT = 0.2
_TOLERANCE = 0.02
_MOST_STEPS = 80


@dataclass(frozen=True)
class Solution:
    duals: Array  # stories × fits
    scores: dict[str, Array]  # each block's part of the prediction, stories × fits
    weights: dict[str, Array]  # of the final fit: a row for each own domain, and a last one for any other


def solve(blocks: Mapping[str, Features], plan: Plan, ridge: float, own: float) -> Solution:
    """One joint fit over all blocks. The intercept is left out of the scores; the combiner has its own."""
    groups = _groups(plan.domains, plan.own_domains)
    with_intercept = [*blocks.values(), np.full((len(plan.rows), 1), _INTERCEPT, np.float32)]
    split = [[block[rows] for rows in groups] for block in with_intercept]

    def weights(parts: list[Features], duals: Array) -> list[Array]:
        sums = [part.T @ duals[rows] for part, rows in zip(parts, groups, strict=True)]
        shared = sum(sums[1:], sums[0])
        return [shared + np.float32(own) * total for total in sums[:-1]] + [shared]

    def predict(parts: list[Features], duals: Array) -> Array:
        scores = np.zeros_like(duals)
        for part, rows, weight in zip(parts, groups, weights(parts, duals), strict=True):
            scores[rows] = part @ weight
        return scores

    mask, signs = plan.trains.astype(np.float32), plan.signs.astype(np.float32)[:, None]
    noise = (ridge / plan.weights).astype(np.float32)[:, None]
    duals = _conjugate_gradients(
        lambda step: mask * sum(predict(parts, step) for parts in split) + noise * step,
        mask * (signs - (mask * signs).sum(0) / mask.sum(0)),
    )
    named = dict(zip(blocks, split, strict=False))
    return Solution(
        duals,
        {name: predict(parts, duals) for name, parts in named.items()},
        {name: np.stack(weights(parts, duals[:, -1].copy())) for name, parts in named.items()},
    )


def apply(features: Features, weights: Array, domains: Array, own_domains: list[str]) -> Array:
    scores = np.zeros(len(domains))
    for rows, weight in zip(_groups(domains, own_domains), weights, strict=True):
        scores[rows] = features[rows] @ weight.astype(np.float64)
    return scores


def _groups(domains: Array, own_domains: list[str]) -> list[Array]:
    return [np.flatnonzero(domains == name) for name in own_domains] + [np.flatnonzero(~np.isin(domains, own_domains))]


def _conjugate_gradients(multiply: Callable[[Array], Array], targets: Array) -> Array:
    """Each column is a system of its own."""
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    error = start = np.square(residual).sum(0)
    for _ in range(_MOST_STEPS):
        if (error <= _TOLERANCE**2 * start).all():
            break
        image = multiply(direction)
        length = error / np.maximum((direction * image).sum(0), 1e-30)
        solution += length * direction
        residual -= length * image
        error, previous = np.square(residual).sum(0), error
        direction = residual + error / np.maximum(previous, 1e-30) * direction
    return solution
