"""Why fusion gave a story its score, read off the computation that gave it."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from graphfnd.detect.fusion import trees
from graphfnd.detect.fusion.expert import TREES, owner
from graphfnd.detect.fusion.nearest import Nearest
from graphfnd.detect.fusion.sharers import Sharers
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph
from graphfnd.records import FAKE, REAL, bare_id, headline

if TYPE_CHECKING:
    from graphfnd.detect.fusion.detector import Fusion, Reckoning

BASE_RATE = "base rate"

_SHARERS_SHOWN = 8
_STORIES_SHOWN = 3
_LEAST_PULL = 0.001


def evidence(fusion: "Fusion", graph: Graph, row: int, encoders: Encoders) -> dict[str, Any]:
    """`log_odds` is signed towards fake. The experts' values add up to the log-odds of the score."""
    rows = np.array([row])
    reckoning = fusion.reckon(graph, rows, encoders)
    sharers, nearest = fusion.experts.get("sharers"), fusion.experts.get("nearest")
    return {
        "experts": _experts(fusion, reckoning),
        "sharers": _sharers(fusion, sharers, reckoning, rows) if isinstance(sharers, Sharers) else [],
        "nearest": _nearest(nearest, reckoning.graph, rows, encoders) if isinstance(nearest, Nearest) else None,
    }


def _experts(fusion: "Fusion", reckoning: "Reckoning") -> list[dict[str, Any]]:
    """The trees' term is shared out among the experts whose columns they used."""
    names = [*fusion.facts.scores, BASE_RATE]
    totals: dict[str, float] = {}
    parts = list(zip(names, reckoning.terms[0], strict=True))
    if fusion.booster:
        shares = trees.contributions(fusion.booster, fusion.tree_inputs(reckoning.columns))[0]
        parts += zip([*fusion.facts.columns, BASE_RATE], shares * reckoning.weights[0, names.index(TREES)], strict=True)
    for name, value in parts:
        if name != TREES:
            totals[owner(name)] = totals.get(owner(name), 0.0) + float(value)
    return [{"expert": name, "log_odds": totals[name]} for name in sorted(totals, key=lambda name: -abs(totals[name]))]


def _sharers(fusion: "Fusion", expert: Sharers, reckoning: "Reckoning", rows: Array) -> list[dict[str, Any]]:
    """An account's `log_odds` is its exact share of the sharers' linear terms."""
    graph = reckoning.graph
    pairs, checked = expert.pairs(graph, rows), expert.checked(graph)
    checked[rows] = 0
    weight = dict(zip(fusion.facts.scores, reckoning.weights[0], strict=False))
    pull = np.sum([weight[name] * terms for name, terms in pairs.terms.items()], axis=0)
    strongest = [
        place for place in np.argsort(-np.abs(pull), kind="stable")[:_SHARERS_SHOWN] if abs(pull[place]) >= _LEAST_PULL
    ]
    histories = graph.shares[np.flatnonzero(checked)][:, pairs.user[strongest]].toarray().T > 0
    movers = []
    for place, history in zip(strongest, histories, strict=True):
        stories = np.flatnonzero(checked)[history]
        telling = stories[np.argsort(-checked[stories] * np.sign(pull[place]), kind="stable")][:_STORIES_SHOWN]
        key, name = graph.users.select("key", "name").row(int(pairs.user[place]))
        movers.append(
            {
                "id": bare_id(key),
                "namespace": key.partition(":")[0],
                "name": name,
                "log_odds": float(pull[place]),
            }
            | {"fake": round(pairs.fake[place]), "real": round(pairs.real[place])}
            | {"stories": _described(graph, telling, checked[telling])}
        )
    return movers


def _nearest(expert: Nearest, graph: Graph, rows: Array, encoders: Encoders) -> dict[str, Any] | None:
    places, cosines = (values[0] for values in expert.neighbours(graph, rows, encoders))
    if not cosines.any():
        return None
    place = places[cosines.argmax()]
    key = expert.state.facts["stories"][place]
    label = FAKE if expert.state.arrays["signs"][place] > 0 else REAL
    return {
        "id": bare_id(key),
        "namespace": key.partition(":")[0],
        "label": label,
        "similarity": float(cosines.max()),
    }


def _described(graph: Graph, rows: Array, signs: Array) -> list[dict[str, Any]]:
    labels = pl.Series([FAKE if sign > 0 else REAL for sign in signs], dtype=pl.String)
    return graph.stories[rows].select("id", "namespace", label=labels, headline=headline()).to_dicts()
