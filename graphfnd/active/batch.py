"""From a selector's ranking to a batch in which no two stories are near-copies."""

from collections.abc import Iterator

import numpy as np

from graphfnd.encode.ngrams import character_counts
from graphfnd.graph import Array, Graph

_COMPARED_CHARACTERS = 1000
_NEAR_COPY = 0.8  # the share of the shorter text's character runs that the other has too
_STORIES_AT_ONCE = 256


def without_near_copies(graph: Graph, ranked: Array, count: int) -> Array:
    """The first `count` of `ranked` that copy no earlier one."""
    taken: dict[int, set[int]] = {}
    for row, runs in _character_runs(graph, ranked):
        if not any(_alike(runs, other) for other in taken.values()):
            taken[row] = runs
        if len(taken) == count:
            break
    return np.array(list(taken), int)


def _character_runs(graph: Graph, rows: Array) -> Iterator[tuple[int, set[int]]]:
    for start in range(0, len(rows), _STORIES_AT_ONCE):
        part = rows[start : start + _STORIES_AT_ONCE]
        counts = character_counts([graph.texts[row].casefold() for row in part], _COMPARED_CHARACTERS)
        for row, runs in zip(part, np.split(counts.indices, counts.indptr[1:-1]), strict=True):
            yield row, set(runs.tolist())


def _alike(one: set[int], other: set[int]) -> bool:
    # A short text's runs all turn up somewhere in a long one, so only texts of like size are compared.
    smaller, larger = sorted((len(one), len(other)))
    return 0 < larger <= 2 * smaller and len(one & other) >= _NEAR_COPY * smaller
