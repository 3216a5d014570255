"""The experts' shares in the scores of several stories, from one computation."""

from dataclasses import replace

from graphfnd.detect.base import Detector
from graphfnd.detect.fusion.detector import Fusion
from graphfnd.detect.fusion.evidence import evidence
from graphfnd.detect.fusion.expert import Columns
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph
from graphfnd.results import Share


def shares_of_each(detector: Detector, graph: Graph, rows: Array, encoders: Encoders) -> list[list[Share]]:
    """Nothing, for a detector of another kind."""
    if not isinstance(detector, Fusion):
        return []
    whole = detector.reckon(graph, rows, encoders)

    def shares(place: int) -> list[Share]:
        def own(columns: Columns) -> Columns:
            return {column: values[[place]] for column, values in columns.items()}

        one = replace(whole, columns=own(whole.columns), scores=own(whole.scores), weights=own(whole.weights))
        return evidence(one, {}, [], rows[[place]], encoders)["experts"]

    return [shares(place) for place in range(len(rows))]
