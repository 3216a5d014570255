"""The last layer: a logistic regression on scores made out of fold, which is what calibrates `p_fake`."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from graphfnd.graph import Array

# With this many labels, a domain's own weights count as much as those for a domain never seen.
_HALF_FAMILIAR = 5
# With a single domain there is no telling how well anything carries over to another.
_UNTESTED_TRUST = 0.5
_DOMAIN_PULL = 2.0


def fit(scores: Array, signs: Array, weights: Array, towards: Array, pull: float) -> Array:
    """A weight for each score, never negative, and last the intercept. Few labels keep them near `towards`."""
    signed = np.column_stack([scores, np.ones(len(scores))]) * signs[:, None]

    def loss(candidate: Array) -> tuple[float, Array]:
        margins, away = signed @ candidate, candidate - towards
        value = weights @ np.logaddexp(0, -margins) + pull * away @ away / 2
        return value, pull * away - signed.T @ (weights * expit(-margins))

    bounds = [(0, None)] * scores.shape[1] + [(None, None)]
    return minimize(loss, towards, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12).x


def fit_by_domain(
    unseen: Array,
    as_stranger: Array,
    is_stranger: Array,
    signs: Array,
    domains: Array,
    names: list[str],
    prior: Array,
    pull: float,
) -> Array:
    """A row of weights for each of `names`, and a last one for a domain with no labels.

    That last row is fitted on scores that stories got when their whole domain was left out.
    """
    ones = np.ones(len(signs))
    shared = fit(unseen, signs, ones, prior, pull)
    stranger = fit(as_stranger[is_stranger], signs[is_stranger], ones[is_stranger], _UNTESTED_TRUST * shared, pull)
    rows = []
    for name in names:
        own = domains == name
        familiar = own.sum() / (own.sum() + _HALF_FAMILIAR)
        start = shared if own.all() else familiar * shared + (1 - familiar) * stranger
        rows.append(start if own.all() else fit(unseen[own], signs[own], ones[own], start, _DOMAIN_PULL * pull))
    return np.stack([*rows, stranger])
