"""Boosted trees over every expert's columns, for what only shows in combination."""

import lightgbm
import numpy as np

from graphfnd.detect.fusion.expert import Columns
from graphfnd.detect.fusion.plan import Plan
from graphfnd.graph import Array
from graphfnd.workers import threaded

LEAST_EXAMPLES = 100

_ROUNDS = 300
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.05,
    "num_leaves": 12,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.4,
    "lambda_l2": 5.0,
    "max_bin": 63,
    "extra_trees": True,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # On a busy machine, OpenMP's waiting costs far more than a second thread gains.
    "verbose": -1,
}
# From log-odds to about the range of the other scores.
SCALE = 0.25


def fit(columns: Columns, plan: Plan, usable: Array) -> tuple[lightgbm.Booster, Array]:
    """The final trees, and stories × fits scores. Trees learn from columns that were made out of fold."""
    unseen = np.column_stack([plan.unseen(values) for values in columns.values()])
    rising = [0 if "~" in name else 1 for name in columns]
    settings = _SETTINGS | {"seed": plan.seed, "monotone_constraints": rising}
    scores = np.zeros(plan.trains.shape)

    def grow(number: int) -> lightgbm.Booster:
        trains, tests = plan.trains[:, number] & usable, ~plan.trains[:, number]
        examples = lightgbm.Dataset(unseen[trains], plan.signs[trains] > 0, weight=plan.weights[trains])
        booster = lightgbm.train(settings, examples, _ROUNDS)
        if tests.any():
            held_back = np.column_stack([values[tests, number] for values in columns.values()])
            scores[tests, number] = SCALE * np.asarray(booster.predict(held_back, raw_score=True, num_threads=1))
        return booster

    *_, final = threaded(grow, [number for number in plan.fits if (plan.trains[:, number] & usable).any()])
    return final, scores


def contributions(booster: lightgbm.Booster, table: Array) -> Array:
    """Each column's share of the score (TreeSHAP), and last the trees' base value."""
    return SCALE * np.asarray(booster.predict(table, pred_contrib=True, num_threads=1))
