"""The sharers' track record, across all domains.

An account's record is summed from the graph when a story is scored, always without that story. Its fitted
weight is saved instead, under a hash of its key: the fit balances an account's stories against each other,
and summing it again over engagements that came later would upset that balance.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.detect.base import ACCOUNT_WEIGHTS, ACCOUNTS
from graphfnd.detect.fusion import ridge
from graphfnd.detect.fusion.expert import Column, Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph, fingerprints

_LEAST_EXAMPLES = 10
# Posting a story says more about an account than reposting or answering it.
_FOLLOWER_STRENGTH = 0.5
_FAKE, _REAL, _BELIEF = range(3)


@dataclass(frozen=True)
class Pairs:
    """Some stories' sharers who have shared something else, with what each adds to each score."""

    story: Array  # a place among the stories asked about
    user: Array
    fake: Array  # how many of the user's other stories were checked as fake
    real: Array
    terms: Columns


@dataclass(frozen=True)
class _Knowledge:
    stories: Array  # for each story of the graph: is it fake, is it real, and the belief in it from -1 to 1
    weights_of: Callable[[Array], Array]  # by place among the audience's accounts
    base_rate: float


class Sharers(Expert):
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        audience = graph.remember("audience", _Audience)
        features = audience.weighted[plan.rows]
        if np.count_nonzero(np.diff(features.indptr)) < _LEAST_EXAMPLES:
            return {}
        duals = ridge.solve({Column("sharers"): features}, plan, self.settings.sharer_ridge, own=0).duals
        young = [graph.remember(f"audience at {age}", partial(audience.at_age, minutes=age)) for age in plan.ages]
        columns: Columns = {}
        for fit in plan.fits:
            known, signs = plan.rows[plan.trains[:, fit]], plan.signs[plan.trains[:, fit]]
            weights, stories = features.T @ duals[:, fit], np.zeros((len(graph), 3))
            # Propagation: an unchecked story takes on its audience's leaning, and passes it to its other sharers.
            stories[:, _BELIEF] = np.tanh(1.5 * (audience.weighted @ weights))
            stories[known] = np.column_stack([signs > 0, signs < 0, signs])
            knowledge = _Knowledge(stories, weights.take, float(np.sum(signs > 0) + 1) / (len(signs) + 2))
            unseen = ~plan.trains[:, fit]
            for view, seen in enumerate([audience, *young]):
                for name, values in seen.columns(plan.rows[unseen], knowledge).items():
                    columns.setdefault(name, np.zeros((1 + len(young), *plan.trains.shape)))[view, unseen, fit] = values

        used, fitted = np.flatnonzero(stories.any(1)), np.flatnonzero(weights)
        accounts = fingerprints(graph.users["key"].gather(audience.users[fitted]))
        order = np.argsort(accounts)
        self.state.facts.update(stories=graph.keys_of(used), base_rate=knowledge.base_rate)
        self.state.arrays.update(
            {"stories": stories[used], ACCOUNTS: accounts[order], ACCOUNT_WEIGHTS: weights[fitted][order]}
        )
        return columns

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        return graph.remember("audience", _Audience).columns(rows, self._knowledge(graph))

    def pairs(self, graph: Graph, rows: Array) -> Pairs:
        return graph.remember("audience", _Audience).pairs(rows, self._knowledge(graph))

    def checked(self, graph: Graph) -> Array:
        """For each story, +1 if the model learned it as fake, -1 as real, else 0."""
        stories = self._knowledge(graph).stories
        return stories[:, _FAKE] - stories[:, _REAL]

    def _knowledge(self, graph: Graph) -> _Knowledge:
        facts, arrays = self.state
        rows, stories = graph.rows_of(facts["stories"]), np.zeros((len(graph), 3))
        stories[rows[rows >= 0]] = arrays["stories"][rows >= 0]

        def weights_of(places: Array) -> Array:
            wanted = fingerprints(graph.users["key"].gather(graph.remember("audience", _Audience).users[places]))
            found = np.searchsorted(arrays[ACCOUNTS], wanted)
            is_known = found < np.searchsorted(arrays[ACCOUNTS], wanted, "right")
            weights = np.zeros(len(wanted))
            weights[is_known] = arrays[ACCOUNT_WEIGHTS][found[is_known]]
            return weights

        return _Knowledge(stories, weights_of, facts["base_rate"])


class _Audience:
    """The graph's accounts that have more than one story."""

    def __init__(self, graph: Graph) -> None:
        self.users = np.flatnonzero(graph.activity > 1)
        self._activity = graph.activity[self.users]
        self._by_user = sparse.csr_array(graph.shares[:, self.users].T, dtype=np.float64)
        self._see(graph)

    def at_age(self, graph: Graph, minutes: float) -> "_Audience":
        """Each story has only its first sharers, and they have their whole records."""
        young = copy.copy(self)
        young._see(graph.at_age(minutes))
        return young

    def _see(self, graph: Graph) -> None:
        self._sharer_counts = graph.sharer_counts
        shares = sparse.csr_array(graph.shares[:, self.users], dtype=np.float64)
        posts = graph.keeping(pl.col("kind") == "post").shares[:, self.users]
        strength = _FOLLOWER_STRENGTH * shares + (1 - _FOLLOWER_STRENGTH) * posts
        self.weighted = sparse.csr_array(strength / np.sqrt(strength.power(2).sum(axis=1) + 2)[:, None])

    def pairs(self, rows: Array, knowledge: _Knowledge) -> Pairs:
        own = self.weighted[rows].tocoo()
        story, user = own.coords
        users, place = np.unique(user, return_inverse=True)
        fake, real, belief = ((self._by_user[users] @ knowledge.stories)[place] - knowledge.stories[rows[story]]).T
        # The smoothed log-odds of the account's checked stories, less those of all stories.
        leaning = np.log((fake / knowledge.base_rate + 1) / (real / (1 - knowledge.base_rate) + 1))
        terms = {
            Column("sharers", "fitted"): knowledge.weights_of(users)[place] * own.data,
            Column("sharers", "record"): leaning * own.data**2,
            Column("sharers", "propagated"): belief / (self._activity[user] + 1) * own.data**2,
        }
        return Pairs(story, self.users[user], fake, real, terms)

    def columns(self, rows: Array, knowledge: _Knowledge) -> Columns:
        pairs = self.pairs(rows, knowledge)

        def total(values: Array) -> Array:
            return np.bincount(pairs.story, values, len(rows))

        checked, everyone = pairs.fake + pairs.real, np.maximum(self._sharer_counts[rows], 1)
        fake_share = (pairs.fake + knowledge.base_rate) / (checked + 1)
        with_record = total(checked > 0)
        measures = {
            "with_record": with_record / everyone,
            "mostly_fake": total((checked > 0) & (fake_share > 0.7)) / everyone,
            "mostly_real": total((checked > 0) & (fake_share < 0.3)) / everyone,
            "proven_fake": total((checked > 4) & (fake_share > 0.85)) / (with_record + 1),
            "proven_real": total((checked > 4) & (fake_share < 0.15)) / (with_record + 1),
            "experience": total(np.log1p(checked)) / everyone,
        }
        columns = {column: total(terms) for column, terms in pairs.terms.items()}
        columns |= {Column("sharers", name, is_score=False): values for name, values in measures.items()}
        # Sums in another order differ in their last bits, and a tree could split on that.
        return {name: values.round(6) for name, values in columns.items()}
