"""Ridge regression for all of a plan's fits at once, by conjugate gradients on the dual.

A domain adds weights of its own to the shared ones, which is the kernel x·y (1 + own · [same domain]).
Time and memory grow with the number of non-zero features, never with its square.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphfnd.detect.fusion.expert import Column, Columns
from graphfnd.detect.fusion.plan import Plan
from graphfnd.graph import Array
from graphfnd.workers import threaded

Features: TypeAlias = Array | sparse.csr_array
Blocks: TypeAlias = dict[Column, Features]

# The targets are centred, so a small constant feature is enough, and a large one slows convergence.
_INTERCEPT = 0.2
_TOLERANCE = 0.02
_MOST_STEPS = 80
_COLUMNS_PER_STRIP = 32_768
_VALUES_WORTH_THREADS = 500_000
# With this many labels, a domain's own mean counts as much as that of all.
_LABELS_FOR_OWN_MEAN = 5


@dataclass(frozen=True)
class Solution:
    duals: Array  # stories × fits
    scores: Columns  # each block's part of the prediction, views × stories × fits
    weights: Columns  # of the final fit: a row for each own domain, and a last one for any other


def solve(blocks: Blocks, plan: Plan, ridge: float, own: float, young: Sequence[Blocks] = ()) -> Solution:
    """One joint fit over all blocks, which also scores the same stories' `young` blocks.
    The intercept is left out of the scores; the combiner has its own."""
    groups = _groups(plan.domains, plan.own_domains if own else [])
    named = {name: _strips(block, groups) for name, block in blocks.items()}
    intercept = _strips(np.full((len(plan.rows), 1), _INTERCEPT, np.float32), groups)
    every_strip = [strip for strips in (*named.values(), intercept) for strip in strips]
    is_large = sum(block.size for block in blocks.values()) > _VALUES_WORTH_THREADS
    each = threaded if is_large else map

    def weights(parts: list[Features], duals: Array) -> list[Array]:
        sums = [part.T @ duals[rows] for part, rows in zip(parts, groups, strict=True)]
        shared = sum(sums[1:], sums[0])
        return [shared + np.float32(own) * total for total in sums[:-1]] + [shared]

    def predict(parts: list[Features], scored: list[Features], duals: Array) -> Array:
        scores = np.zeros(duals.shape, parts[0].dtype)
        for part, rows, weight in zip(scored, groups, weights(parts, duals), strict=True):
            scores[rows] = part @ weight
        return scores

    def total(strips: list[list[Features]], scored: list[list[Features]], duals: Array) -> Array:
        parts = each(lambda number: predict(strips[number], scored[number], duals), range(len(strips)))
        # Rounded only once summed: which accounts share a strip follows from their ids.
        return sum(parts, np.zeros(duals.shape)).astype(np.float32)

    mask, signs = plan.trains.astype(np.float32), plan.signs.astype(np.float32)[:, None]
    noise = (ridge / plan.weights).astype(np.float32)[:, None]
    # BLAS's idle threads would spin on the cores that the strips need.
    with threadpool_limits(1, "blas") if is_large else nullcontext():
        duals = _conjugate_gradients(
            lambda step: mask * total(every_strip, every_strip, step) + noise * step,
            mask * (signs - _means(plan).astype(np.float32)),
        )
    views = [named, *({name: _strips(block, groups) for name, block in view.items()} for view in young)]
    final = duals[:, -1].copy()
    # Without weights of its own, each domain gets a copy of the shared row.
    rows = np.arange(len(plan.own_domains) + 1) % len(groups)
    return Solution(
        duals,
        {name: np.stack([total(strips, view[name], duals) for view in views]) for name, strips in named.items()},
        {name: np.hstack([weights(parts, final) for parts in strips])[rows] for name, strips in named.items()},
    )


def _means(plan: Plan) -> Array:
    """Stories × fits: the mean sign in each story's domain. Left in, it would teach that a topic's words mean fake."""
    _, domain = np.unique(plan.domains, return_inverse=True)
    members = sparse.csr_array((np.ones(len(domain)), (domain, np.arange(len(domain)))))
    sums, counts = members @ (plan.trains * plan.signs[:, None]), members @ plan.trains.astype(float)
    overall = sums.sum(0) / np.maximum(counts.sum(0), 1)
    return ((sums + _LABELS_FOR_OWN_MEAN * overall) / (counts + _LABELS_FOR_OWN_MEAN))[domain]


def _strips(block: Features, groups: list[Array]) -> list[list[Features]]:
    """Runs of columns, each cut into `groups`. A strip's weights stay in the processor's cache, and so do
    the duals, which is why sparse strips are walked by column."""
    if not isinstance(block, sparse.csr_array):
        return [[block[rows] for rows in groups]]
    parts = [block[rows].tocsc() for rows in groups]
    width = max(_COLUMNS_PER_STRIP, 3 * block.shape[0])  # Each strip costs a pass over all stories.
    return [[part[:, start : start + width] for part in parts] for start in range(0, block.shape[1] or 1, width)]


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
