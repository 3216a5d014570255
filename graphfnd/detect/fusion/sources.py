"""The outside ratings of a story's source and of its sharers' other sources. Nothing is fitted to any one site."""

import numpy as np

from graphfnd.claims.sources import reputation
from graphfnd.detect.fusion.expert import Column, Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph

_SCALE = 5  # to the size of the other experts' scores


class Sources(Expert):
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        if not graph.stories["quality"].count():
            return {}
        doubts = np.stack([reputation(view, plan.rows).doubt for view in plan.views(graph)])
        self.state.facts["usual"] = usual = float(doubts[0].mean())
        return {Column("sources"): _SCALE * (doubts[..., None] - usual)}

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        return {Column("sources"): _SCALE * (reputation(graph, rows).doubt - self.state.facts["usual"])}
