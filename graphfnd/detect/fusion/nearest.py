"""The nearest checked story: a retold claim tends to keep its verdict."""

import numpy as np

from graphfnd.detect.fusion.expert import Column, Columns, Expert, lead_vectors
from graphfnd.detect.fusion.plan import Plan
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.likeness import centre_of, centred
from graphfnd.graph import Array, Graph

# Every story is compared with every kept one, so their number is bounded.
_MOST_KEPT = 20_000
_STORIES_AT_ONCE = 1024
_NEIGHBOURS = 32
_SHARPNESS = 6


class Nearest(Expert):
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        kept = np.flatnonzero(graph.has_text[plan.rows])[:_MOST_KEPT]
        if not len(kept):
            return {}
        vectors = lead_vectors(graph, plan.rows[kept], self.settings, encoders)
        centre = centre_of(vectors)
        self.state.facts["stories"] = graph.keys_of(plan.rows[kept])
        self.state.arrays.update(
            centre=centre, vectors=centred(vectors, centre).astype(np.float16), signs=plan.signs[kept]
        )
        place, similarity = self.neighbours(graph, plan.rows, encoders)
        votes = [self._vote(place, similarity * plan.trains[kept, fit][place]) for fit in plan.fits]
        return {Column("nearest"): np.column_stack(votes)}

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        return {Column("nearest"): self._vote(*self.neighbours(graph, rows, encoders))}

    def neighbours(self, graph: Graph, rows: Array, encoders: Encoders) -> tuple[Array, Array]:
        """The places among the kept stories of each story's nearest, and the cosines. A story is not its own."""
        facts, arrays = self.state
        vectors = centred(lead_vectors(graph, rows, self.settings, encoders), arrays["centre"])
        kept, own_rows = arrays["vectors"].astype(np.float32), graph.rows_of(facts["stories"])
        count = min(_NEIGHBOURS, len(kept))
        places, cosines = [], []
        for start in range(0, len(rows), _STORIES_AT_ONCE):
            part = slice(start, start + _STORIES_AT_ONCE)
            similarity = vectors[part] @ kept.T
            similarity[rows[part, None] == own_rows] = 0
            places.append(np.argpartition(similarity, -count, axis=1)[:, -count:].copy())
            cosines.append(np.take_along_axis(similarity, places[-1], 1).clip(0))
        return np.concatenate(places), np.concatenate(cosines).astype(np.float64)

    def _vote(self, place: Array, similarity: Array) -> Array:
        """Only close stories count for much, and with none the vote is 0."""
        weight = similarity**_SHARPNESS
        return (weight * self.state.arrays["signs"][place]).sum(1) / (weight.sum(1) + 0.5**_SHARPNESS * 4)
