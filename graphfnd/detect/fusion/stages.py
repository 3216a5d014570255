"""How much of a story's spread has been seen. Each stage has a combiner of its own."""

from collections.abc import Sequence

import numpy as np

from graphfnd.graph import Array, Graph

# Seconds from a story's start to its latest engagement.
SPANS = (120.0, 12_000.0, 86_400.0)


def stages(graph: Graph, rows: Array, spans: Sequence[float]) -> Array:
    """Stories × stages, each row summing to 1. The first stage has no sharers. The others lie at `spans`, and a
    story is divided between the two nearest; one with no times is in the last. With no spans there is one."""
    is_shared = graph.sharer_counts[rows] > 0
    if not spans:
        return np.column_stack([~is_shared, is_shared]).astype(float)
    seen = np.log(np.nan_to_num(graph.spans[rows], nan=spans[-1]).clip(1))
    parts = (np.interp(seen, np.log(spans), corner) * is_shared for corner in np.eye(len(spans)))
    return np.column_stack([~is_shared, *parts])
