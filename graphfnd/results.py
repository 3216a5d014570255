"""What `Project`'s verbs return."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypeAlias, TypedDict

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
    figures: "DataFrame"  # a row for each domain, of the validation and the held-out stories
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
    figures: "DataFrame"  # a row for each model and domain, with intervals
    tests: "DataFrame"  # the first model against each other
    predictions: "DataFrame"
    notes: list[str]


@dataclass(frozen=True)
class ExperimentReport:
    summary: "DataFrame"  # a row for each strategy
    rounds: "DataFrame"  # a row for each target, seed, strategy and round


@dataclass(frozen=True)
class Audit:
    findings: list[str]
    shortcuts: "DataFrame"
    copies: "DataFrame"


class Stats(TypedDict):
    news: int
    users: int
    engagements: int
    domains: int
    labelled: int
    coverage: list[Row]


class Named(TypedDict):
    id: str
    namespace: str


class Headed(Named):
    headline: str | None


class ListedStory(Headed):
    url: str | None
    domain: str | None
    label: str | None
    unchecked: bool
    held_out: bool
    has_text: bool
    sharers: int
    at: int | None
    changed_at: float | None
    p_fake: float | None
    caution: str | None
    scored_by: str | None  # the run
    model: str | None
    stale: str | None
    reason: str | None
    # Of its claim:
    claim: str | None
    checked_as: str | None
    stories: int
    reach: int
    growth: int
    age: int | None  # in seconds
    young: bool
    speeding_up: bool
    # Of the fact-check that it matches:
    factcheck: str | None
    rating: str | None
    publisher: str | None
    check_url: str | None


class Triage(TypedDict):
    total: int
    offset: int
    stories: list[ListedStory]
    due: int  # how many unchecked stories among all that match have no fresh score
    unscored: int  # how many of them have none at all
    elsewhere: int  # if none is listed, how many would be without the filters
    is_loose: bool  # no story holds all the words, and these hold most
    domains: list[str]
    model: str | None


class Story(Headed, total=False):
    key: str
    domain: str | None
    title: str | None
    text: str | None
    url: str | None
    image_url: str | None
    published_at: int | None
    first_at: int | None
    engagements: int
    sharers: int
    source: str | None
    quality: float | None
    label: str | None
    image: str | None
    verdicts: list[Row]
    corrections: list[Row]
    replies: list[Row]
    spread: str | None
    network: str | None


class Account(Named):
    key: str
    name: str | None
    description: str | None
    followers: int | None
    following: int | None
    posts: int | None
    verified: bool | None
    created_at: int | None
    profile_at: int | None
    domains: list[Row]
    engagements: int  # how many in all
    history: list[Row]


class Share(TypedDict):
    expert: str
    log_odds: float  # signed towards fake


class CheckedStory(Headed):
    label: str | None
    learned: NotRequired[str | None]  # the label that the model learned, where that has changed since


class NearestStory(CheckedStory):
    similarity: float


class Sharer(Named):
    name: str | None
    log_odds: float
    fake: int  # how many of the account's other stories were checked as fake
    real: int
    stories: list[CheckedStory]


class MovingWords(TypedDict):
    words: str
    log_odds: float


class MovingReply(Named):
    """With its author's id and name."""

    name: str | None
    text: str
    log_odds: float


class Evidence(TypedDict):
    experts: list[Share]  # they add up to the log-odds of the score
    sharers: list[Sharer]
    nearest: NearestStory | None
    words: NotRequired[list[MovingWords]]
    replies: NotRequired[list[MovingReply]]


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
    domain: str | None
    p_fake: float | None  # None with no model
    caution: str | None
    model: str | None
    listed: Listed | None  # the stored score that lists show, where it differs
    reason: str | None  # with no model, why it is ranked as it is
    claim: str | None
    checked_as: str | None
    factcheck: Match | None
    unknown_users: list[str]  # the sharers, of a story that is not stored, that the graph does not have
