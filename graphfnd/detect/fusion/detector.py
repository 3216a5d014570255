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
from graphfnd.detect.fusion.cascade import Cascade
from graphfnd.detect.fusion.content import Content, Replies
from graphfnd.detect.fusion.evidence import evidence
from graphfnd.detect.fusion.expert import TREES, Columns, Expert, centre_of, centred, lead_vectors, owner
from graphfnd.detect.fusion.guest import Guest
from graphfnd.detect.fusion.nearest import Nearest
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.settings import FusionSettings
from graphfnd.detect.fusion.sharers import Sharers
from graphfnd.encode.encoders import Encoders
from graphfnd.errors import ModelError
from graphfnd.evaluate.presence import Lopsided, lopsided, without
from graphfnd.graph import Array, Graph
from graphfnd.progress import track

_CONTENT = ("wording", "meaning", "picture")
_NEEDS_SHARERS = {"replies", "sharers", "cascade", TREES}
_LEAST_WITH_SHARERS = 10
_THIN_EVIDENCE_TRUST = 0.5
# Where the combiner starts from; with few labels it stays close.
_PRIOR = {
    "wording.words": 2.0,
    "wording.characters": 2.0,
    "meaning": 2.0,
    "picture": 2.0,
    "sharers.fitted": 2.0,
}
_OTHER_PRIOR = 0.5


def _experts(settings: FusionSettings) -> dict[str, Expert]:
    kinds: dict[str, type[Expert]] = {
        "nearest": Nearest,
        "replies": Replies,
        "sharers": Sharers,
        "cascade": Cascade,
    }
    experts: dict[str, Expert] = {}
    for name in settings.chosen:
        if name in _CONTENT:
            experts["content"] = Content(settings, State({}, {}))
        else:
            experts[name] = (
                kinds[name](settings, State({}, {})) if name in kinds else Guest(settings, State({}, {}), name)
            )
    return experts


class Facts(msgspec.Struct):
    columns: list[str]
    scores: list[str]  # the combiner's inputs
    domains: list[str]
    left_out: list[Lopsided]
    trees: str | None


@dataclass(frozen=True)
class Reckoning:
    """The whole computation for some stories."""

    graph: Graph  # as the experts saw it
    columns: Columns
    scores: Array  # stories × Facts.scores, and a last column of ones
    weights: Array  # likewise

    @property
    def terms(self) -> Array:
        """They sum to the log-odds."""
        return self.scores * self.weights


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
        for name, expert in track(_experts(settings).items(), "Training experts", "experts"):
            if fitted := expert.fit(graph, plan, encoders):
                experts[name] = expert
                columns |= fitted

        is_shared = graph.sharer_counts[plan.rows] > 0
        scores, booster = {name: values for name, values in columns.items() if "~" not in name}, None
        if is_shared.sum() >= trees.LEAST_EXAMPLES and any("~" in name for name in columns):
            booster, scores[TREES] = trees.fit(columns, plan, is_shared)
        if not scores:
            raise ModelError("The labelled stories have no text, picture or sharers to learn from. Ingest some.")

        facts = Facts(
            list(columns),
            list(scores),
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
        if self.booster:
            margins = self.booster.predict(self.tree_inputs(columns), raw_score=True, num_threads=1)
            columns[TREES] = trees.SCALE * np.asarray(margins)
        scores = np.column_stack([*(columns[name] for name in self.facts.scores), np.ones(len(rows))])
        return Reckoning(graph, columns, scores, self._weights_for(graph, rows))

    def tree_inputs(self, columns: Columns) -> Array:
        return np.column_stack([columns[name] for name in self.facts.columns])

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

    def evidence(self, graph: Graph, row: int, encoders: Encoders) -> dict[str, Any]:
        return evidence(self, graph, row, encoders)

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
        experts = {name: expert for name, expert in _experts(settings).items() if name in state.facts["experts"]}
        for name, expert in experts.items():
            own = {key.partition(":")[2]: array for key, array in state.arrays.items() if key.startswith(f"{name}:")}
            expert.state = State(state.facts["experts"][name], own)
        return cls(settings, experts, msgspec.convert(state.facts["fusion"], Facts), state.arrays["combiner"])

    def _combine(self, stacked: Array, plan: Plan, is_shared: Array, trains: Array) -> Array:
        names = self.facts.scores
        prior = np.array([_PRIOR.get(name, _OTHER_PRIOR) for name in names] + [0.0])
        alone = np.array([owner(name) not in _NEEDS_SHARERS for name in names] + [True])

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
