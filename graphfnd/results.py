"""What `Project`'s verbs return."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypedDict

if TYPE_CHECKING:
    from pandas import DataFrame

Row: TypeAlias = dict[str, str | int | float | bool | None]  # of a table whose columns the docs list


class Rejection(NamedTuple):
    place: str
    reason: str


@dataclass(frozen=True)
class IngestReport:
    run: str
    counts: dict[str, dict[str, int]]  # for each table, the rows added, updated, and skipped as already known
    conflicts: list[dict[str, str]]
    rejected: list[Rejection]
    notes: list[str]
    dry_run: bool
    rejected_file: Path | None = None
    corrections: list[dict[str, str]] = field(default_factory=list)  # id, field, old and new


@dataclass(frozen=True)
class TrainReport:
    model: str
    figures: DataFrame  # a row for each domain, of the validation and the held-out stories
    notes: list[str]


@dataclass(frozen=True)
class JobReport:
    run: str
    status: str
    counts: Counter[str]
    errors: list[str]  # what went wrong without stopping the run
    model: str | None
    ingest: IngestReport | None  # of the inbox
    retraining: str | None
    report: Path | None


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    figures: DataFrame  # a row for each model and domain, with intervals
    tests: DataFrame  # the first model against each other
    predictions: DataFrame
    notes: list[str]


@dataclass(frozen=True)
class ExperimentReport:
    summary: DataFrame  # a row for each strategy
    rounds: DataFrame  # a row for each target, seed, strategy and round


@dataclass(frozen=True)
class Audit:
    findings: list[str]
    shortcuts: DataFrame
    copies: DataFrame


class Stats(TypedDict):
    news: int
    users: int
    engagements: int
    domains: int
    labelled: int
    coverage: list[Row]


class Triage(TypedDict):
    total: int
    stories: list[Row]
    due: int  # how many unchecked stories among all that match have no fresh score
    domains: list[str]
    model: str | None


class Named(TypedDict):
    id: str
    namespace: str


class Headed(Named):
    headline: str | None


class Story(Headed, total=False):
    """With the rest of the story's properties."""

    key: str
    label: str | None
    image: str | None
    verdicts: list[Row]
    corrections: list[Row]
    replies: list[Row]
    spread: str | None
    network: str | None


class Account(Named):
    """With the rest of the profile."""

    domains: list[Row]
    history: list[Row]


class Share(TypedDict):
    expert: str
    log_odds: float  # signed towards fake


class CheckedStory(Headed):
    label: str  # as the model learned it


class NearestStory(CheckedStory):
    similarity: float


class Sharer(Named):
    name: str | None
    log_odds: float
    fake: int  # how many of the account's other stories were checked as fake
    real: int
    stories: list[CheckedStory]


class Evidence(TypedDict):
    experts: list[Share]  # they add up to the log-odds of the score
    sharers: list[Sharer]
    nearest: NearestStory | None


class Listed(TypedDict):
    p_fake: float
    why: str


class Match(TypedDict):
    factcheck: str  # its id
    checked: str  # the claim that it checked
    rating: str | None
    publisher: str | None
    url: str | None
    similarity: float


class Explanation(Headed, Evidence):
    domain: str
    p_fake: float | None  # None with no model
    caution: str | None
    model: str | None
    listed: Listed | None  # the stored score that lists show, where it differs
    reason: str | None  # with no model, why it is ranked as it is
    claim: str | None
    checked_as: str | None
    factcheck: Match | None
