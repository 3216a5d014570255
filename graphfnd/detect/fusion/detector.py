"""Fusion: the experts' scores, trees over them, and a combiner for stories with sharers and one for those without."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import lightgbm
import msgspec
import numpy as np
from scipy.special import expit

from graphfnd.active.candidates import Candidates
from graphfnd.detect.base import Detector, Goal, State, Validation, require_both_classes, thin_evidence
from graphfnd.detect.fusion import combiner, trees
from graphfnd.detect.fusion.evidence import evidence
from graphfnd.detect.fusion.expert import Column, Columns, Expert, centre_of, centred, lead_vectors
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.reckoning import BASE_RATE, Reckoning
from graphfnd.detect.fusion.registry import EXPERTS, FusionSettings
from graphfnd.encode.encoders import Encoders
from graphfnd.errors import ModelError
from graphfnd.evaluate.presence import Lopsided, lopsided, without
from graphfnd.graph import Array, Graph
from graphfnd.progress import track
from graphfnd.results import Evidence

_LEAST_WITH_SHARERS = 10
_THIN_EVIDENCE_TRUST = 0.5
# Where the combiner starts from for a score that its expert's entry does not name; with few labels it stays close.
_USUAL_PRIOR = 0.5


class Facts(msgspec.Struct):
    columns: list[Column]
    domains: list[str]
    left_out: list[Lopsided]
    trees: str | None

    @property
    def scores(self) -> list[Column]:
        """The combiner's inputs."""
        return [column for column in self.columns if column.is_score] + ([trees.COLUMN] if self.trees else [])


@dataclass
class Fusion(Detector):
    Settings = FusionSettings

    settings: FusionSettings
    experts: dict[str, Expert]
    facts: Facts
    weights: Array  # [without, with] sharers × domains and a stranger × scores and the intercept

    @classmethod
    def fit(cls, graph: Graph, settings: FusionSettings, goal: Goal, encoders: Encoders) -> tuple[Self, Validation]:
        left_out = lopsided(graph)
        graph = without(graph, left_out)
        plan = Plan.make(graph, settings, goal)
        require_both_classes(graph, *(plan.rows[trains] for trains in plan.trains.T))
        experts = {}
        columns: Columns = {}
        for name, expert in track(settings.untrained().items(), "Training experts", "experts"):
            if fitted := expert.fit(graph, plan, encoders):
                experts[name] = expert
                columns |= fitted

        is_shared = graph.sharer_counts[plan.rows] > 0
        scores, booster = {column: values for column, values in columns.items() if column.is_score}, None
        if is_shared.sum() >= trees.LEAST_EXAMPLES and len(scores) < len(columns):
            booster, scores[trees.COLUMN] = trees.fit(columns, plan, is_shared)
        if not scores:
            raise ModelError("The labelled stories have no text, picture or sharers to learn from. Ingest some.")

        facts = Facts(
            list(columns),
            sorted(set(plan.domains.tolist())),
            left_out,
            booster.model_to_string() if booster else None,
        )
        fusion = cls(settings, experts, facts, np.zeros(0))
        fusion.notes = tuple(f"{gap}, which would give the label away, so they were left out." for gap in left_out)
        stacked = np.stack(list(scores.values()), -1)
        margins = np.zeros(len(plan.rows))
        for fold in [*range(settings.folds), None]:  # The last pass leaves nothing out, and its weights stay.
            tests = plan.fold == fold
            fusion.weights = fusion._combine(stacked, plan, is_shared, ~tests)
            weights = fusion._weights_for(graph, plan.rows[tests])
            margins[tests] = (plan.unseen(stacked)[tests] * weights[:, :-1]).sum(1) + weights[:, -1]
        return fusion, Validation(plan.rows, expit(margins))

    def reckon(self, graph: Graph, rows: Array, encoders: Encoders) -> Reckoning:
        graph = without(graph, self.facts.left_out)
        columns: Columns = {}
        for expert in self.experts.values():
            columns |= expert.columns(graph, rows, encoders)
        columns = {column: columns[column] for column in self.facts.columns}
        scores = {column: values for column, values in columns.items() if column.is_score}
        if self.booster:
            scores[trees.COLUMN] = trees.score(self.booster, columns)
        scores[BASE_RATE] = np.ones(len(rows))
        weights = dict(zip(scores, self._weights_for(graph, rows).T, strict=True))
        return Reckoning(graph, columns, self.booster, scores, weights)

    @cached_property
    def booster(self) -> lightgbm.Booster | None:
        return lightgbm.Booster(model_str=self.facts.trees) if self.facts.trees else None

    def score(self, graph: Graph, rows: Array, encoders: Encoders) -> Array:
        return expit(self.reckon(graph, rows, encoders).terms.sum(1)) if len(rows) else np.zeros(0)

    def candidates(self, graph: Graph, rows: Array, encoders: Encoders) -> Candidates:
        terms, meaning = (
            self.reckon(graph, rows, encoders).terms,
            lead_vectors(graph, rows, self.settings, encoders),
        )
        return Candidates(terms, np.ones(terms.shape[1]), [centred(meaning, centre_of(meaning))])

    def evidence(self, graph: Graph, row: int, encoders: Encoders) -> Evidence:
        rows = np.array([row])
        return evidence(self.reckon(graph, rows, encoders), self.experts, rows, encoders)

    def state(self) -> State:
        facts = {
            "fusion": self.facts,
            "experts": {name: expert.state.facts for name, expert in self.experts.items()},
        }
        arrays = {
            f"{name}:{key}": array
            for name, expert in self.experts.items()
            for key, array in expert.state.arrays.items()
        }
        return State(msgspec.to_builtins(facts), arrays | {"combiner": self.weights})

    @classmethod
    def restore(cls, settings: Any, state: State) -> Self:
        experts = {name: expert for name, expert in settings.untrained().items() if name in state.facts["experts"]}
        for name, expert in experts.items():
            own = {key.partition(":")[2]: array for key, array in state.arrays.items() if key.startswith(f"{name}:")}
            expert.state = State(state.facts["experts"][name], own)
        return cls(settings, experts, msgspec.convert(state.facts["fusion"], Facts), state.arrays["combiner"])

    def _combine(self, stacked: Array, plan: Plan, is_shared: Array, trains: Array) -> Array:
        entries = [(column.name, EXPERTS.get(column.expert)) for column in self.facts.scores]  # The trees have none.
        prior = np.array([(entry.priors if entry else {}).get(name, _USUAL_PRIOR) for name, entry in entries] + [0.0])
        alone = np.array([entry is not None and not entry.needs_sharers for _, entry in entries] + [True])

        def fitted(rows: Array, used: Array) -> Array:
            weights = np.zeros((len(self.facts.domains) + 1, len(used)))
            unseen, as_stranger = (pick(stacked)[rows][:, used[:-1]] for pick in (plan.unseen, plan.as_stranger))
            weights[:, used] = combiner.fit_by_domain(
                unseen,
                as_stranger,
                plan.stranger_fit[rows] >= 0,
                plan.signs[rows],
                plan.domains[rows],
                self.facts.domains,
                prior[used],
                self.settings.pull,
            )
            return weights

        by_content = fitted(trains, alone)
        enough = (trains & is_shared).sum() >= _LEAST_WITH_SHARERS
        return np.stack([by_content, fitted(trains & is_shared, np.ones_like(alone)) if enough else by_content])

    def _weights_for(self, graph: Graph, rows: Array) -> Array:
        places = {name: place for place, name in enumerate(self.facts.domains)}
        domain = np.array([places.get(name, -1) for name in graph.domains[rows]], int)
        trust = np.where(thin_evidence(graph, rows), _THIN_EVIDENCE_TRUST, 1.0)
        return self.weights[(graph.sharer_counts[rows] > 0).astype(int), domain] * trust[:, None]
