"""Which labelled stories each of an expert's fits may learn from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from graphfnd.detect.base import Goal
from graphfnd.detect.fusion.tuning import Tuning
from graphfnd.evaluate.splits import folds
from graphfnd.graph import Array, Graph

_MOST_DOMAIN_FITS = 4
_MOST_OWN_WEIGHTS = 12
_AGES = (2.0, 20.0, 200.0)


@dataclass(frozen=True)
class Plan:
    """Fits are numbered: first the folds, then those that leave out whole domains, last the final one.

    An expert scores every labelled story under every fit, as a stories × fits array. One whose evidence grows
    with a story's age does so for each of the `views`, as views × stories × fits.
    """

    rows: Array
    signs: Array  # +1 fake, -1 real
    weights: Array
    domains: Array
    fold: Array  # the fit that did not see the story
    stranger_fit: Array  # the fit that did not see its domain; -1 where there is none
    trains: Array  # stories × fits
    own_domains: list[str]  # those that get weights of their own
    folds: int
    seed: int
    ages: tuple[float, ...]  # in minutes; stories are also scored as they were that young
    parent: "Plan | None" = None  # of a plan for one domain
    kept: dict[str, Any] = field(default_factory=dict)  # what an expert has worked out, for the plans within this one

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
            folds=settings.folds,
            seed=goal.seed,
            ages=_AGES if graph.engagements["at"].count() else (),
        )

    def within(self, domain: str) -> "Plan":
        """One domain by itself: its stories, the same folds, and the final fit."""
        own = self.domains == domain
        return replace(
            self,
            rows=self.rows[own],
            signs=self.signs[own],
            weights=np.ones(own.sum()),
            domains=self.domains[own],
            fold=self.fold[own],
            stranger_fit=np.full(own.sum(), -1),
            trains=self.trains[own][:, self.folds_and_final],
            own_domains=[domain],
            parent=self,
        )

    def views(self, graph: Graph) -> list[Graph]:
        """The graph with its stories whole, and then at each of the ages."""
        return [graph, *map(graph.at_age, self.ages)]

    @property
    def fits(self) -> range:
        return range(self.trains.shape[1])

    @property
    def folds_and_final(self) -> list[int]:
        return [*range(self.folds), -1]

    def spread(self, values: Array) -> Array:
        """An expert's column as views × stories × fits."""
        return np.broadcast_to(values, (1 + len(self.ages), *self.trains.shape))

    def unseen(self, scores: Array) -> Array:
        """Each story's score under the fold that left it out."""
        return scores[..., np.arange(len(self.rows)), self.fold]

    def as_stranger(self, scores: Array) -> Array:
        return scores[..., np.arange(len(self.rows)), self.stranger_fit]
