"""What the ratings of news sites say of a story: through its own source, and through its sharers' other sources."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.graph import UNLABELLED, Array, Graph

_NEUTRAL = 0.7  # the quality that says nothing either way
_OWN_SHARE = 0.3  # of the doubt; the rest is the audience's
_UNRATED = 0.1  # the doubt that a link earns by having no rating
_SOURCES_FOR_HALF, _ACCOUNTS_FOR_HALF = 2, 2  # With so few, a record counts half.


class Reputation(NamedTuple):
    doubt: Array  # 0 where nothing is known; about -0.3 to 0.7
    audience: Array  # the mean quality of the sharers' other sources, or NaN
    accounts: Array  # how many sharers have any


def reputation(graph: Graph, rows: Array, with_labels: bool = False, has_ratings: bool = True) -> Reputation:
    """An account's record counts each source once, and never the story's own. `with_labels`, a checked story is a
    source too, of quality 0 or 1."""
    quality, sources, totals = _records(graph, True) if with_labels else graph.remember("sources", _records)
    pairs = graph.shares[rows].tocoo()
    own = quality[rows][pairs.row]
    count, total = sources[pairs.col] - ~np.isnan(own), totals[pairs.col] - np.nan_to_num(own)

    def summed(values: Array) -> Array:
        return np.bincount(pairs.row, values, len(rows))

    weight = np.sqrt(count)
    doubts = (_NEUTRAL * count - total) / (count + _SOURCES_FOR_HALF)
    by_audience = summed(weight * doubts) / (summed(weight) + _ACCOUNTS_FOR_HALF)
    is_unrated = graph.stories["url"].is_not_null().to_numpy()[rows] & has_ratings
    by_source = np.where(np.isnan(quality[rows]), by_audience + _UNRATED * is_unrated, _NEUTRAL - quality[rows])
    with np.errstate(invalid="ignore"):
        audience = summed(total / np.maximum(count, 1) * (count > 0)) / summed(count > 0)
    return Reputation(_OWN_SHARE * by_source + (1 - _OWN_SHARE) * by_audience, audience, summed(count > 0).astype(int))


def _records(graph: Graph, with_labels: bool = False) -> tuple[Array, Array, Array]:
    """Each story's quality, and for each account the number of its sources and the sum of their qualities."""
    is_checked = (graph.labels != UNLABELLED) & with_labels
    quality = np.where(is_checked, 1.0 - graph.labels, graph.stories["quality"].cast(pl.Float64).to_numpy())
    rated = np.flatnonzero(~np.isnan(quality))
    hosts = graph.stories["source"].rank("dense").fill_null(0).to_numpy()
    source = np.where(is_checked, len(graph) + 1 + np.arange(len(graph)), hosts)[rated]
    _, first, source = np.unique(source, return_index=True, return_inverse=True)
    shared = (
        sparse.csr_array((np.ones(len(rated), np.float32), (source, rated)), (len(first), len(graph))) @ graph.shares
    )
    shared.data[:] = 1
    return quality, shared.sum(axis=0), shared.T @ quality[rated[first]]
