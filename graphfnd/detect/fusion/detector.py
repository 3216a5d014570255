"""Fusion: the experts' scores, trees over them, and a combiner for each stage of a story's spread."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import lightgbm
import msgspec
import numpy as np
from scipy.special import expit

from graphfnd.active.candidates import Candidates
from graphfnd.detect.base import EVIDENCE, Detector, Goal, State, Validation, require_both_classes, thin_evidence
from graphfnd.detect.fusion import sharing, trees
from graphfnd.detect.fusion.combiner import Lessons
from graphfnd.detect.fusion.evidence import evidence
from graphfnd.detect.fusion.expert import Column, Columns, Expert, lead_vectors
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.reckoning import BASE_RATE, Reckoning
from graphfnd.detect.fusion.registry import EXPERTS, FusionSettings, prior_of
from graphfnd.detect.fusion.sharing import Own
from graphfnd.detect.fusion.stages import SPANS, stages
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.likeness import centre_of, centred
from graphfnd.errors import ModelError
from graphfnd.evaluate.presence import Lopsided, lopsided, without
from graphfnd.graph import Array, Graph
from graphfnd.progress import track
from graphfnd.results import Evidence

_THIN_EVIDENCE_TRUST = 0.5


class Facts(msgspec.Struct):
    columns: list[Column]
    domains: list[str]
    left_out: list[Lopsided]
    trees: str | None
    spans: list[float] = []  # of the stages

    @property
    def scores(self) -> list[Column]:
        """The combiner's inputs."""
        return [column for column in self.columns if column.is_score] + ([trees.COLUMN] if self.trees else [])


@dataclass
class Fusion(Detector):
    Settings = FusionSettings

    settings: FusionSettings
    experts: dict[str, Expert]
    own: list[Own]
    facts: Facts
    weights: Array  # stages × domains and a stranger × scores and the intercept

    @classmethod
    def fit(
        cls, graph: Graph, settings: FusionSettings, goal: Goal, encoders: Encoders
    ) -> tuple[Self, Validation | None]:
        left_out = lopsided(graph)
        graph = without(graph, left_out)
        plan = Plan.make(graph, settings, goal)
        require_both_classes(graph, *(plan.rows[trains] for trains in plan.trains.T))
        experts, own, columns = _fit_experts(graph, plan, settings, goal, encoders)

        spans = list(SPANS) if plan.ages else []
        staged = np.stack([stages(view, plan.rows, spans) for view in plan.views(graph)])
        is_shared = staged[..., 0] == 0
        scores, booster = {column: values for column, values in columns.items() if column.is_score}, None
        if is_shared[0].sum() >= trees.LEAST_EXAMPLES and len(scores) < len(columns):
            booster, scores[trees.COLUMN] = trees.fit(columns, plan, is_shared)
        if not scores:
            raise ModelError("The labelled stories have no text, picture or sharers to learn from. Ingest some.")

        lessons = Lessons(
            plan,
            unseen=np.stack([plan.unseen(values) for values in scores.values()], -1),
            as_stranger=np.stack([plan.as_stranger(values) for values in scores.values()], -1),
            stages=staged,
            prior=np.array([prior_of(column) for column in scores]),
            needs_sharers=np.array(
                [column == trees.COLUMN or EXPERTS[column.expert].needs_sharers for column in scores]
            ),
            pull=settings.pull,
        )
        domains = sorted(set(plan.domains.tolist()))
        facts = Facts(list(columns), domains, left_out, booster.model_to_string() if booster else None, spans)
        fusion = cls(settings, experts, own, facts, lessons.weights(plan.trains[:, -1], domains))
        fusion.notes = tuple(f"{gap}, which would give the label away, so they were left out." for gap in left_out)
        return fusion, fusion._validation(graph, lessons) if goal.validates else None

    def reckon(self, graph: Graph, rows: Array, encoders: Encoders) -> Reckoning:
        graph = without(graph, self.facts.left_out)
        columns: Columns = {}
        for name, expert in self.experts.items():
            opinion = expert.columns(graph, rows, encoders)
            for own in self.own:
                if own.name == name:
                    opinion = own.blend(opinion, graph, rows, encoders)
            columns |= opinion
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

    def evidence(
        self, graph: Graph, rows: Array, encoders: Encoders, parts: Collection[str] = EVIDENCE
    ) -> list[Evidence]:
        return evidence(self.reckon(graph, rows, encoders), self.experts, self.own, rows, encoders, parts)

    def state(self) -> State:
        experts = self.experts | {f"{own.name}@{number}": own.expert for number, own in enumerate(self.own)}
        facts = {
            "fusion": self.facts,
            "own": [{"name": own.name, "domain": own.domain, "share": own.share} for own in self.own],
            "experts": {name: expert.state.facts for name, expert in experts.items()},
        }
        arrays = {
            f"{name}:{key}": array for name, expert in experts.items() for key, array in expert.state.arrays.items()
        }
        return State(msgspec.to_builtins(facts), arrays | {"combiner": self.weights})

    @classmethod
    def restore(cls, settings: Any, state: State) -> Self:
        def restored(name: str) -> Expert:
            arrays = {key.partition(":")[2]: array for key, array in state.arrays.items() if key.startswith(f"{name}:")}
            return replace(untrained[name.partition("@")[0]], state=State(state.facts["experts"][name], arrays))

        untrained, listed = settings.untrained(), enumerate(state.facts.get("own", []))
        experts = {name: restored(name) for name in untrained if name in state.facts["experts"]}
        own = [Own(**facts, expert=restored(f"{facts['name']}@{number}")) for number, facts in listed]
        return cls(settings, experts, own, msgspec.convert(state.facts["fusion"], Facts), state.arrays["combiner"])

    def _validation(self, graph: Graph, lessons: Lessons) -> Validation:
        plan, margins = lessons.plan, np.zeros(len(lessons.plan.rows))
        for fold in range(plan.folds):
            tests = plan.fold == fold
            blind = replace(self, weights=lessons.weights(~tests, self.facts.domains))
            weights = blind._weights_for(graph, plan.rows[tests])
            margins[tests] = (lessons.unseen[0, tests] * weights[:, :-1]).sum(1) + weights[:, -1]
        return Validation(plan.rows, expit(margins))

    def _weights_for(self, graph: Graph, rows: Array) -> Array:
        places = {name: place for place, name in enumerate(self.facts.domains)}
        domain = np.array([places.get(name, -1) for name in graph.domains[rows]], int)
        trust = np.where(thin_evidence(graph, rows), _THIN_EVIDENCE_TRUST, 1.0)
        return np.einsum("rs,srw,r->rw", stages(graph, rows, self.facts.spans), self.weights[:, domain], trust)


def _fit_experts(
    graph: Graph, plan: Plan, settings: FusionSettings, goal: Goal, encoders: Encoders
) -> tuple[dict[str, Expert], list[Own], Columns]:
    """The experts that found evidence, those that domains have of their own, and the blended columns."""
    experts, own, apart = {}, [], sharing.plans_apart(plan, goal.target)
    columns: Columns = {}
    for name, expert in track(settings.untrained().items(), "Training experts", "experts"):
        if not (common := _fitted(expert, graph, plan, encoders)):
            continue
        priors = {column: prior_of(column) for column in common if column.is_score}
        if priors and EXPERTS[expert.names[0]].by_domain:
            common = {column: values.astype(np.float64) for column, values in common.items()}
            for domain, own_plan in apart.items():
                if alone := _fitted(own_expert := settings.untrained()[name], graph, own_plan, encoders):
                    own.append(Own(name, domain, sharing.blend_fits(common, alone, plan, own_plan, priors), own_expert))
        plan.kept.clear()
        experts[name] = expert
        columns |= common
    return experts, own, columns


def _fitted(expert: Expert, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
    return {column: plan.spread(values) for column, values in expert.fit(graph, plan, encoders).items()}
