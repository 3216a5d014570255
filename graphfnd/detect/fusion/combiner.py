"""The last layer: a logistic regression on scores made out of fold, which is what calibrates `p_fake`."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from graphfnd.detect.fusion.plan import Plan
from graphfnd.graph import Array

# With this many labels, a domain's own weights count as much as those for a domain never seen.
_HALF_FAMILIAR = 20
# With a single domain there is no telling how well anything carries over to another.
_UNTESTED_TRUST = 0.5
# Other domains say less about a domain's base rate than about its experts.
_INHERITED_INTERCEPT_PULL = 0.4
_LEAST_IN_STAGE = 10


@dataclass(frozen=True)
class Lessons:
    """What the combiners learn from."""

    plan: Plan
    unseen: Array  # views × stories × scores
    as_stranger: Array  # the same, with each story's whole domain left out
    stages: Array  # views × stories × stages
    prior: Array  # where the weight of each score starts from; with few labels it stays close
    needs_sharers: Array  # for each score
    pull: float

    def weights(self, trains: Array, domains: list[str]) -> Array:
        """Stages × `domains` and a stranger × scores and the intercept."""
        whole = np.zeros(self.stages.shape[:2])
        whole[0] = trains
        fitted = [self._by_domain(whole, ~self.needs_sharers, domains)]
        shared = self.stages[..., 1:] * trains[:, None]
        for stage in np.moveaxis(shared, -1, 0):
            counts = stage if stage.max(0).sum() >= _LEAST_IN_STAGE else shared.sum(-1)
            is_enough = counts.max(0).sum() >= _LEAST_IN_STAGE
            counts = counts / np.maximum(counts.sum(0), 1)  # A story counts once, at however many ages.
            fitted.append(
                self._by_domain(counts, np.ones_like(self.needs_sharers), domains) if is_enough else fitted[0]
            )
        return np.stack(fitted)

    def _by_domain(self, counts: Array, used: Array, domains: list[str]) -> Array:
        plan, pull, (view, story) = self.plan, np.full(used.sum() + 1, self.pull), np.nonzero(counts)
        unseen, as_stranger = self.unseen[view, story][:, used], self.as_stranger[view, story][:, used]
        signs, counts, known = plan.signs[story], counts[view, story], plan.stranger_fit[story] >= 0
        common = _fit(unseen, signs, counts, np.r_[self.prior[used], 0], pull)
        stranger = _fit(as_stranger[known], signs[known], counts[known], _UNTESTED_TRUST * common, pull)
        pull[-1] *= _INHERITED_INTERCEPT_PULL
        rows = []
        for name in domains:
            own = plan.domains[story] == name
            labels = len(np.unique(story[own]))
            start = stranger + (common - stranger) * labels / (labels + _HALF_FAMILIAR)
            rows.append(common if own.all() else _fit(unseen[own], signs[own], counts[own], start, pull))
        weights = np.zeros((len(domains) + 1, len(used) + 1))
        weights[:, np.r_[used, True]] = [*rows, stranger]
        return weights


def _fit(scores: Array, signs: Array, counts: Array, towards: Array, pull: Array) -> Array:
    """A weight for each score, never negative, and last the intercept. Few labels keep them near `towards`."""
    signed = np.column_stack([scores, np.ones(len(scores))]) * signs[:, None]

    def loss(candidate: Array) -> tuple[float, Array]:
        margins, away = signed @ candidate, candidate - towards
        value = counts @ np.logaddexp(0, -margins) + pull * away @ away / 2
        return value, pull * away - signed.T @ (counts * expit(-margins))

    bounds = [(0, None)] * scores.shape[1] + [(None, None)]
    return minimize(loss, towards, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12).x
