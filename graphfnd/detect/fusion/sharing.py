"""How much of an expert's opinion a domain takes from the fit on all domains, and how much from a fit of its own."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from graphfnd.detect.fusion.expert import Column, Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph

_LEAST_LABELS = 10
# A domain with more of the labels than this has the common fit almost to itself.
_DOMINANT = 0.8
_SHARES = np.linspace(0, 1, 11)
# Above 1, the evidence of a few labels counts for more than their likelihood alone would give it.
_SHARPNESS = 3


@dataclass
class Own:
    """An expert fitted on one domain alone."""

    name: str  # of the expert that all domains have in common
    domain: str
    share: float  # the common expert's part in the domain's columns
    expert: Expert

    def blend(self, common: Columns, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        inside = graph.domains[rows] == self.domain
        if not inside.any():
            return common
        own, blended = self.expert.columns(graph, rows[inside], encoders), {}
        for column, values in common.items():
            blended[column] = values.astype(np.float64)
            blended[column][inside] = self.share * values[inside] + (1 - self.share) * own.get(column, 0)
        return blended


def plans_apart(plan: Plan, target: str | None) -> dict[str, Plan]:
    """For the domains that can learn by themselves, and that the others could drown out. Not for the target:
    its labels were picked where the common fit was least sure, so they would always speak against that fit."""
    plans = {domain: plan.within(domain) for domain in plan.own_domains if domain != target}
    return {
        domain: own
        for domain, own in plans.items()
        if _LEAST_LABELS <= len(own.rows) <= _DOMINANT * len(plan.rows) and len(set(own.signs)) == 2
    }


def blend_fits(common: Columns, own: Columns, plan: Plan, apart: Plan, priors: Mapping[Column, float]) -> float:
    """Blend `own` into its domain's part of `common`, and return the final fit's share. Each fit's share is
    chosen on the stories that it trains on. A fit that leaves out whole domains stays as it is."""
    inside = np.flatnonzero(plan.domains == apart.domains[0])
    together = sum(prior * plan.unseen(common[column][0])[inside] for column, prior in priors.items())
    alone = sum(prior * apart.unseen(own[column][0]) for column, prior in priors.items() if column in own)
    mixes = np.outer(_SHARES, together) + np.outer(1 - _SHARES, alone)
    shares = np.array([_likely_share(mixes[:, trains], apart.signs[trains]) for trains in apart.trains.T])
    cells = np.s_[:, inside[:, None], plan.folds_and_final]
    for column, values in common.items():
        values[cells] = shares * values[cells] + (1 - shares) * own.get(column, 0)
    return float(shares[-1])


def _likely_share(mixes: Array, signs: Array) -> float:
    """The mean of the shares, each weighted by the likelihood of a straight line from its scores to the labels."""
    if len(set(signs)) < 2:
        return float(_SHARES.mean())
    mixes, signs = mixes - mixes.mean(1, keepdims=True), signs - signs.mean()
    correlation = mixes @ signs / np.sqrt(np.square(mixes).sum(1) * (signs @ signs) + 1e-12)
    return float(softmax(-_SHARPNESS * len(signs) / 2 * np.log1p(-(correlation.clip(0, 0.999) ** 2))) @ _SHARES)
