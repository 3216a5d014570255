"""What the JSON API takes, and the rows that it returns beside those in `results`."""

import json
from typing import Annotated, Any, Literal, TypedDict

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

# With a limit, pydantic also refuses half of a surrogate pair, which no store or page could hold.
Name = Annotated[str, StringConstraints(min_length=1, max_length=500)]
Text = Annotated[str, StringConstraints(max_length=2 << 20)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Filters(_Strict):
    search: Annotated[str, Field(max_length=2_000, description='words, "a phrase", a claim, an id or a link')] = ""
    domain: str | None = None
    status: Literal["unchecked", "unscored", "repeats", "fake", "real", "unsure", "all"] = "unchecked"
    since: str | None = None
    until: str | None = None
    sort: Literal["score", "reach", "growth"] = "score"
    limit: Annotated[int, Field(ge=1, le=1000)] = 20
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    after: Annotated[str | None, Field(description="namespace:id of the story that the page follows")] = None
    before: Annotated[str | None, Field(description="namespace:id of the story that follows the page")] = None


class Verdict(_Strict):
    id: Name
    label: Literal["fake", "real", "unsure", "undo"]
    rating: Name | None = None
    note: Annotated[str, Field(max_length=10_000)] | None = None
    url: Annotated[str, Field(max_length=2_000, description="of the published check")] | None = None
    by: Annotated[Name | None, Field(description="needed unless the token is a person's own")] = None
    namespace: Name | None = None


class Engagement(_Strict):
    user_id: Name
    kind: Literal["post", "repost", "reply"] = "post"
    at: Annotated[int, Field(ge=0, le=10**11, description="UTC epoch seconds")] | None = None
    text: Text | None = None


class PostedStory(_Strict):
    text: Text | None = None
    title: Text | None = None
    domain: Name | None = None
    engagements: list[Engagement] = []
    user_namespace: Annotated[Name | None, Field(description="needed only where an id is in several")] = None


class Problem(TypedDict):
    detail: str


class Health(TypedDict):
    status: Literal["ok", "down"]


class Recorded(TypedDict):
    recorded: int
    unchanged: int
    blank: int


class Selected(TypedDict):
    id: str
    label: None
    text: str | None
    p_fake: float | None
    learning_value: float
    domain: str | None
    url: str | None
    key: str


class NearCheck(TypedDict):
    id: None
    namespace: None
    factcheck: str
    confident: bool
    similarity: float
    checked: str
    title: str | None
    rating: str | None
    publisher: str | None
    url: str | None


class PastRun(TypedDict):
    run: str
    kind: str
    name: str | None
    status: Literal["running", "ok", "partial", "failed", "crashed"]
    started_at: str
    seconds: float
    files: int | None
    news: int | None
    engagements: int | None
    rejected: int | None
    conflicts: int | None
    corrections: int | None
    scored: int | None
    quiet: int | None
    alerts: int | None
    model: str | None
    source: str | None
    error: str | None


class ListedModel(TypedDict):
    model: str
    current: bool
    detector: str
    target: str | None
    labels: int
    macro_f1: float | None
    auc: float | None
    calibration_error: float | None


def rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", date_format="iso"))
