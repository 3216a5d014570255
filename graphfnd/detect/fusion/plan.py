"""Which labelled stories each of an expert's fits may learn from."""

from dataclasses import dataclass

import numpy as np

from graphfnd.detect.base import Goal
from graphfnd.detect.fusion.tuning import Tuning
from graphfnd.evaluate.splits import folds
from graphfnd.graph import Array, Graph

_MOST_DOMAIN_FITS = 4
_MOST_OWN_WEIGHTS = 12


@dataclass(frozen=True)
class Plan:
    """Fits are numbered: first the folds, then those that leave out whole domains, last the final one.

    An expert scores every labelled story under every fit, as a stories × fits array.
    """

    rows: Array
    signs: Array  # +1 fake, -1 real
    weights: Array
    domains: Array
    fold: Array  # the fit that did not see the story
    stranger_fit: Array  # the fit that did not see its domain; -1 where there is none
    trains: Array  # stories × fits
    own_domains: list[str]  # those that get weights of their own
    seed: int

    @classmethod
    def make(cls, graph: Graph, settings: Tuning, goal: Goal) -> "Plan":
        rows = graph.shuffled(graph.labelled, goal.seed)
        labels, domains = graph.labels[rows], graph.domains[rows]
        fold = folds(graph, rows, settings.folds, goal.seed)
        trains = [fold != number for number in range(settings.folds)]

        names, sizes = np.unique(domains, return_counts=True)
        by_size = sorted(names.tolist(), key=lambda name: (name != goal.target, -sizes[names == name][0]))
        stranger_fit = np.full(len(rows), -1)
        for start in range(min(_MOST_DOMAIN_FITS, len(by_size))):
            left_out = np.isin(domains, by_size[start::_MOST_DOMAIN_FITS])
            if len(set(labels[~left_out])) == 2:
                stranger_fit[left_out] = len(trains)
                trains.append(~left_out)

        return cls(
            rows=rows,
            signs=2.0 * labels - 1,
            weights=np.where(domains == goal.target, settings.target_weight, 1.0),
            domains=domains,
            fold=fold,
            stranger_fit=stranger_fit,
            trains=np.column_stack([*trains, np.ones(len(rows), bool)]),
            own_domains=by_size[:_MOST_OWN_WEIGHTS],
            seed=goal.seed,
        )

    @property
    def fits(self) -> range:
        return range(self.trains.shape[1])

    def unseen(self, scores: Array) -> Array:
        """Each story's score under the fold that left it out."""
        return scores[np.arange(len(self.rows)), self.fold]

    def as_stranger(self, scores: Array) -> Array:
        return scores[np.arange(len(self.rows)), self.stranger_fit]
