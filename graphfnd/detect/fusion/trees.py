"""Boosted trees over every expert's columns, for what only shows in combination."""

import lightgbm
import numpy as np

from graphfnd.detect.fusion.expert import Column, Columns
from graphfnd.detect.fusion.plan import Plan
from graphfnd.graph import Array
from graphfnd.workers import threaded

COLUMN = Column("trees")  # the score made from all other columns
LEAST_EXAMPLES = 100

_ROUNDS = 100
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.12,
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
_SCALE = 0.25


def fit(columns: Columns, plan: Plan, usable: Array) -> tuple[lightgbm.Booster, Array]:
    """The final trees, and views × stories × fits scores. Trees learn from columns that were made out of fold,
    for the views × stories that are `usable`."""
    unseen = np.stack([plan.unseen(values) for values in columns.values()], -1)
    rising = [int(column.is_score) for column in columns]
    settings = _SETTINGS | {"seed": plan.seed, "monotone_constraints": rising}
    scores = np.zeros((len(usable), *plan.trains.shape))

    def grow(number: int) -> lightgbm.Booster:
        (view, story), tests = np.nonzero(plan.trains[:, number] & usable), ~plan.trains[:, number]
        examples = lightgbm.Dataset(unseen[view, story], plan.signs[story] > 0, weight=plan.weights[story])
        booster = lightgbm.train(settings, examples, _ROUNDS)
        if tests.any():
            asked = {name: values[:, tests, number].ravel() for name, values in columns.items()}
            scores[:, tests, number] = score(booster, asked).reshape(len(usable), -1)
        return booster

    *_, final = threaded(grow, [number for number in plan.fits if (plan.trains[:, number] & usable).any()])
    return final, scores


def score(booster: lightgbm.Booster, columns: Columns, by_column: bool = False) -> Array:
    """With `by_column`, each column's share of the score (TreeSHAP), and last the trees' base value."""
    table = np.column_stack(list(columns.values()))
    return _SCALE * np.asarray(booster.predict(table, raw_score=True, pred_contrib=by_column, num_threads=1))
