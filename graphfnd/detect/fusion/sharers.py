"""The sharers' track record, across all domains.

The model keeps a few numbers for each story it was trained beside, and nothing about any account.
An account's record is summed from the graph when a story is scored, always without that story.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.detect.fusion import ridge
from graphfnd.detect.fusion.expert import Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph

_LEAST_EXAMPLES = 10
_FOLLOWER_STRENGTH = 0.5
_FAKE, _REAL, _DUAL, _BELIEF = range(4)  # what is kept for each story


@dataclass(frozen=True)
class Pairs:
    """Some stories' sharers who have shared something else, with what each adds to each score."""

    story: Array  # a place among the stories asked about
    user: Array
    fake: Array  # how many of the user's other stories were checked as fake
    real: Array
    terms: dict[str, Array]


class Sharers(Expert):
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        audience = _audience(graph)
        features = audience.weighted[plan.rows]
        if np.count_nonzero(np.diff(features.indptr)) < _LEAST_EXAMPLES:
            return {}
        duals = ridge.solve({"sharers": features}, plan, self.settings.sharer_ridge, own=0).duals
        columns: Columns = {}
        for fit in plan.fits:
            known, signs = plan.rows[plan.trains[:, fit]], plan.signs[plan.trains[:, fit]]
            kept = np.zeros((len(graph), 4))
            kept[known, _FAKE], kept[known, _REAL] = signs > 0, signs < 0
            kept[plan.rows, _DUAL] = duals[:, fit] * audience.scale[plan.rows]
            # Propagation: an unchecked story takes on its audience's leaning, and passes it to its other sharers.
            kept[:, _BELIEF] = np.tanh(1.5 * (audience.weighted @ (audience.weighted[plan.rows].T @ duals[:, fit])))
            kept[known, _BELIEF] = signs
            base_rate = (np.sum(signs > 0) + 1) / (len(signs) + 2)
            unseen = ~plan.trains[:, fit]
            for name, values in audience.columns(plan.rows[unseen], kept, base_rate).items():
                columns.setdefault(name, np.zeros(plan.trains.shape))[unseen, fit] = values
        used = np.flatnonzero(kept.any(1))
        self.state.facts.update(stories=graph.keys_of(used), base_rate=float(base_rate))
        self.state.arrays["kept"] = kept[used]
        return columns

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        return _audience(graph).columns(rows, self.kept(graph), self.state.facts["base_rate"])

    def pairs(self, graph: Graph, rows: Array) -> Pairs:
        return _audience(graph).pairs(rows, self.kept(graph), self.state.facts["base_rate"])

    def kept(self, graph: Graph) -> Array:
        rows, kept = graph.rows_of(self.state.facts["stories"]), np.zeros((len(graph), 4))
        kept[rows[rows >= 0]] = self.state.arrays["kept"][rows >= 0]
        return kept

    def checked(self, graph: Graph) -> Array:
        """For each story, +1 if the model learned it as fake, -1 as real, else 0."""
        kept = self.kept(graph)
        return kept[:, _FAKE] - kept[:, _REAL]


class _Audience:
    """The graph's accounts that have more than one story."""

    def __init__(self, graph: Graph) -> None:
        self.users = np.flatnonzero(graph.activity > 1)
        self.activity = graph.activity[self.users]
        self.sharer_counts = graph.sharer_counts
        self.shares = sparse.csr_array(graph.shares[:, self.users], dtype=np.float64)
        # Posting a story says more about an account than reposting or answering it.
        posts = graph.keeping(pl.col("kind") == "post").shares[:, self.users]
        self.strength = sparse.csr_array(_FOLLOWER_STRENGTH * self.shares + (1 - _FOLLOWER_STRENGTH) * posts)
        self.shares_by_user, self.strength_by_user = self.shares.T.tocsr(), self.strength.T.tocsr()
        self.scale = 1 / np.sqrt(self.strength.power(2).sum(axis=1) + 2)
        self.weighted = sparse.csr_array(self.strength * self.scale[:, None])

    def pairs(self, rows: Array, kept: Array, base_rate: float) -> Pairs:
        own = self.strength[rows].tocoo()
        story, user = own.coords
        users, place = np.unique(user, return_inverse=True)
        fake, real, _, belief = ((self.shares_by_user[users] @ kept)[place] - kept[rows[story]]).T
        dual = (self.strength_by_user[users] @ kept[:, _DUAL])[place] - own.data * kept[rows[story], _DUAL]
        scale = self.scale[rows[story]]
        average = own.data**2 * scale**2
        # The smoothed log-odds of the account's checked stories, less those of all stories.
        leaning = np.log((fake / base_rate + 1) / (real / (1 - base_rate) + 1))
        terms = {
            "sharers.fitted": dual * own.data * scale,
            "sharers.record": leaning * average,
            "sharers.propagated": belief / (self.activity[user] + 1) * average,
        }
        return Pairs(story, self.users[user], fake, real, terms)

    def columns(self, rows: Array, kept: Array, base_rate: float) -> Columns:
        pairs = self.pairs(rows, kept, base_rate)

        def total(values: Array) -> Array:
            return np.bincount(pairs.story, values, len(rows))

        checked, everyone = pairs.fake + pairs.real, np.maximum(self.sharer_counts[rows], 1)
        fake_share = (pairs.fake + base_rate) / (checked + 1)
        with_record = total(checked > 0)
        columns = {name: total(terms) for name, terms in pairs.terms.items()} | {
            "sharers~with_record": with_record / everyone,
            "sharers~mostly_fake": total((checked > 0) & (fake_share > 0.7)) / everyone,
            "sharers~mostly_real": total((checked > 0) & (fake_share < 0.3)) / everyone,
            "sharers~proven_fake": total((checked > 4) & (fake_share > 0.85)) / (with_record + 1),
            "sharers~proven_real": total((checked > 4) & (fake_share < 0.15)) / (with_record + 1),
            "sharers~experience": total(np.log1p(checked)) / everyone,
        }
        # Sums in another order differ in their last bits, and a tree could split on that.
        return {name: values.round(6) for name, values in columns.items()}


def _audience(graph: Graph) -> _Audience:
    return graph.remember("audience", _Audience)
