"""What a detector must provide. It sees only the labels in the graph it is given."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import expit

from graphfnd.active.candidates import Candidates
from graphfnd.encode.encoders import Encoders
from graphfnd.errors import ModelError
from graphfnd.graph import Array, Graph
from graphfnd.results import Evidence

# The only arrays in which a model may keep anything about accounts, so that `forget` can find it.
ACCOUNTS, ACCOUNT_WEIGHTS = "accounts", "account_weights"
# Likewise the fact that lists an expert's stories with the arrays that follow it, and the facts that name domains.
STORIES, STORY_ARRAYS, DOMAINS = "stories", ("stories", "vectors", "signs"), "domains"

EVIDENCE = ("sharers", "nearest", "words")
LEAST_LABELS = 20
LEAST_PER_CLASS = 5
_LEAST_TEXT_BYTES = 30  # about five English words, or ten Chinese characters
_LEAST_KNOWN_SHARERS = 3


@dataclass(frozen=True)
class Goal:
    seed: int = 0
    target: str | None = None  # the domain to adapt to
    pool: Array | None = None  # its unlabelled stories that training may look at; by default, all
    validates: bool = True  # False where nobody will read the validation scores


class Validation(NamedTuple):
    """Scores that were given to labelled stories without training on them."""

    rows: Array
    p_fake: Array


class State(NamedTuple):
    facts: dict[str, Any]  # saved as JSON
    arrays: dict[str, Array]  # saved as safetensors


class Learner(ABC):
    """A detector between rounds of labelling."""

    @abstractmethod
    def learn(self, graph: Graph, last: bool) -> None:
        """Take in the labels that `graph` now shows."""

    @abstractmethod
    def candidates(self, rows: Array) -> Candidates: ...

    @abstractmethod
    def fork(self) -> Self:
        """A copy that can learn without changing this one."""


class Detector(ABC):
    """`evaluate` needs only `fit` and `score`. One that can be saved, and can select stories, has the rest too."""

    Settings: ClassVar[type]
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    settings: Any
    notes: tuple[str, ...] = ()  # what training decided that the user should know

    @classmethod
    @abstractmethod
    def fit(cls, graph: Graph, settings: Any, goal: Goal, encoders: Encoders) -> tuple[Self, Validation | None]:
        """A trained detector, and the scores that it was validated on, if any."""

    def candidates(self, graph: Graph, rows: Array, encoders: Encoders) -> Candidates:
        """What the last layer sees of each story. It must not depend on `graph.labels` or on the other rows."""
        raise NotImplementedError(f"{type(self).__name__} needs a `score` method.")

    def state(self) -> State:
        raise NotImplementedError

    @classmethod
    def restore(cls, settings: Any, state: State) -> Self:
        raise NotImplementedError

    def score(self, graph: Graph, rows: Array, encoders: Encoders) -> Array:
        """The probability that each story is fake."""
        return expit(self.candidates(graph, rows, encoders).margins) if len(rows) else np.zeros(0)

    def evidence(
        self, graph: Graph, rows: Array, encoders: Encoders, parts: Collection[str] = EVIDENCE
    ) -> list[Evidence]:
        """The experts' shares, and these further `parts`. A network has none, and stands as the only expert."""
        margins = self.candidates(graph, rows, encoders).margins.tolist()
        return [
            {"experts": [{"expert": "network", "log_odds": own}], "sharers": [], "nearest": None} for own in margins
        ]

    @classmethod
    def learner(cls, graph: Graph, settings: Any, goal: Goal, encoders: Encoders, asked: Array) -> Learner:
        """Trained on the labels so far. It will be asked about the goal's pool and the rows in `asked`."""
        goal = replace(goal, validates=False)
        return _Refitting(cls.fit(graph, settings, goal, encoders)[0], graph, goal, encoders)


@dataclass
class _Refitting(Learner):
    detector: Detector
    graph: Graph
    goal: Goal
    encoders: Encoders

    def learn(self, graph: Graph, last: bool) -> None:
        if not np.array_equal(graph.labels, self.graph.labels):
            self.detector, _ = self.detector.fit(graph, self.detector.settings, self.goal, self.encoders)
            self.graph = graph

    def candidates(self, rows: Array) -> Candidates:
        return self.detector.candidates(self.graph, rows, self.encoders)

    def fork(self) -> Self:
        return replace(self)


def thin_evidence(graph: Graph, rows: Array) -> Array:
    """Hardly any words, and hardly a sharer who has shared anything else."""
    few_words = np.array([len(graph.texts[row].encode()) < _LEAST_TEXT_BYTES for row in rows], bool)
    return few_words & (graph.shares[rows] @ (graph.activity > 1) < _LEAST_KNOWN_SHARERS)


def require_labels(graph: Graph) -> None:
    fake, real = int((graph.labels == 1).sum()), int((graph.labels == 0).sum())
    advice = "Ingest labelled stories, or add verdicts with `graphfnd label`."
    if fake + real and not (fake and real):
        raise ModelError(
            f"All {fake + real} labels say {'fake' if fake else 'real'}; training needs both classes. {advice}"
        )
    if fake + real < LEAST_LABELS or min(fake, real) < LEAST_PER_CLASS:
        raise ModelError(
            f"Too few labels to train on ({fake} fake, {real} real); it takes {LEAST_LABELS}, "
            f"and {LEAST_PER_CLASS} of each class. {advice}"
        )


def require_both_classes(graph: Graph, *parts: Array) -> None:
    if any(len(set(graph.labels[rows])) < 2 for rows in parts):
        raise ModelError("Once copies are kept together, too few distinct stories remain to validate on. Label more.")
