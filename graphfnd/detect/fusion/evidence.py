"""Why fusion gave a story its score, read off the computation that gave it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from graphfnd.detect.fusion import trees
from graphfnd.detect.fusion.expert import Expert
from graphfnd.detect.fusion.movers import Movers
from graphfnd.detect.fusion.nearest import Nearest
from graphfnd.detect.fusion.reckoning import BASE_RATE, Reckoning
from graphfnd.detect.fusion.sharers import Pairs, Sharers
from graphfnd.detect.fusion.sharing import Own
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph
from graphfnd.records import FAKE, REAL, headline
from graphfnd.results import CheckedStory, Evidence, NearestStory, Share, Sharer

_SHARERS_SHOWN = 8
_STORIES_SHOWN = 3
_LEAST_PULL = 0.001


def evidence(
    reckoning: Reckoning,
    experts: Mapping[str, Expert],
    own: Sequence[Own],
    rows: Array,
    encoders: Encoders,
    parts: Collection[str],
) -> list[Evidence]:
    sharers, nearest = (experts.get(name) if name in parts else None for name in ("sharers", "nearest"))
    found = []
    closest = _nearest(nearest, reckoning.graph, rows, encoders) if isinstance(nearest, Nearest) else [None] * len(rows)
    for place, near in enumerate(closest):
        one, row = reckoning.of(place), rows[[place]]
        accounts = _sharers(sharers, own, one, row) if isinstance(sharers, Sharers) else []
        found.append(Evidence(experts=_shares(one), sharers=accounts, nearest=near))
        if "words" in parts:
            movers = Movers(one, experts, own, row, encoders)
            found[-1].update({"words": movers.words(), "replies": movers.replies()})
    return found


def _shares(reckoning: Reckoning) -> list[Share]:
    """The trees' term is shared out among the experts whose columns they used."""
    parts = list(zip(reckoning.scores, reckoning.terms[0], strict=True))
    if reckoning.booster:
        shares = trees.score(reckoning.booster, reckoning.columns, by_column=True)[0]
        parts += zip([*reckoning.columns, BASE_RATE], shares * reckoning.weights[trees.COLUMN], strict=True)
    totals = defaultdict[str, float](float)
    for column, value in parts:
        if column != trees.COLUMN:
            totals[column.expert] += float(value)
    return [Share(expert=name, log_odds=totals[name]) for name in sorted(totals, key=lambda name: -abs(totals[name]))]


def _sharers(expert: Sharers, own: Sequence[Own], reckoning: Reckoning, rows: Array) -> list[Sharer]:
    """An account's `log_odds` is its exact share of the sharers' linear terms."""
    graph = reckoning.graph
    pairs, checked = expert.pairs(graph, rows), expert.checked(graph)
    checked[rows] = 0
    pull = _pull(pairs, reckoning)
    for other in own:
        if isinstance(other.expert, Sharers) and other.domain == graph.domains[rows[0]]:
            pull = other.share * pull + (1 - other.share) * _pull(other.expert.pairs(graph, rows), reckoning)
    strongest = [
        place for place in np.argsort(-np.abs(pull), kind="stable")[:_SHARERS_SHOWN] if abs(pull[place]) >= _LEAST_PULL
    ]
    histories = graph.shares[np.flatnonzero(checked)][:, pairs.user[strongest]].toarray().T > 0
    movers = []
    for place, history in zip(strongest, histories, strict=True):
        stories = np.flatnonzero(checked)[history]
        telling = stories[np.argsort(-checked[stories] * np.sign(pull[place]), kind="stable")][:_STORIES_SHOWN]
        key, name = graph.users.select("key", "name").row(int(pairs.user[place]))
        namespace, _, id = key.partition(":")
        titled = graph.stories[telling].select("key", headline()).rows()
        movers.append(
            Sharer(
                id=id,
                namespace=namespace,
                name=name,
                log_odds=float(pull[place]),
                fake=round(pairs.fake[place]),
                real=round(pairs.real[place]),
                stories=[_checked(sign, *story) for sign, story in zip(checked[telling], titled, strict=True)],
            )
        )
    return movers


def _pull(pairs: Pairs, reckoning: Reckoning) -> Array:
    return np.sum([reckoning.weights[column] * terms for column, terms in pairs.terms.items()], axis=0)


def _nearest(expert: Nearest, graph: Graph, rows: Array, encoders: Encoders) -> list[NearestStory | None]:
    """They have no headline yet, since they may lie outside this part of the graph."""
    facts, arrays = expert.state
    places, cosines = expert.neighbours(graph, rows, encoders)
    best = zip(places[np.arange(len(rows)), cosines.argmax(1)], cosines.max(1).tolist(), strict=True)
    return [
        {**_checked(arrays["signs"][place], facts["stories"][place], None), "similarity": cosine} if cosine else None
        for place, cosine in best
    ]


def _checked(sign: float, key: str, title: str | None) -> CheckedStory:
    namespace, _, id = key.partition(":")
    return CheckedStory(id=id, namespace=namespace, label=FAKE if sign > 0 else REAL, headline=title)
