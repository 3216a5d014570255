"""Why fusion gave a story its score, read off the computation that gave it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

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
    reckoning: Reckoning, experts: Mapping[str, Expert], own: Sequence[Own], rows: Array, encoders: Encoders
) -> Evidence:
    """For the one story in `rows`."""
    sharers, nearest = experts.get("sharers"), experts.get("nearest")
    movers = Movers(reckoning, experts, own, rows, encoders)
    return Evidence(
        experts=_shares(reckoning),
        sharers=_sharers(sharers, own, reckoning, rows) if isinstance(sharers, Sharers) else [],
        nearest=_nearest(nearest, reckoning.graph, rows, encoders) if isinstance(nearest, Nearest) else None,
        words=movers.words(),
        replies=movers.replies(),
    )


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


def _nearest(expert: Nearest, graph: Graph, rows: Array, encoders: Encoders) -> NearestStory | None:
    """It has no headline yet, since it may lie outside this part of the graph."""
    places, cosines = (values[0] for values in expert.neighbours(graph, rows, encoders))
    if not cosines.any():
        return None
    place = places[cosines.argmax()]
    story = _checked(expert.state.arrays["signs"][place], expert.state.facts["stories"][place], None)
    return {**story, "similarity": float(cosines.max())}


def _checked(sign: float, key: str, title: str | None) -> CheckedStory:
    namespace, _, id = key.partition(":")
    return CheckedStory(id=id, namespace=namespace, label=FAKE if sign > 0 else REAL, headline=title)
