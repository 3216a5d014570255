"""A project's graphfnd.toml. It holds no secrets: passwords and alerts' addresses stay in the environment."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from graphfnd.errors import InputError

FILE_NAME = "graphfnd.toml"
DONE, FAILED = "done", "failed"  # in an inbox
REJECTED, INDEXES = "rejected", "indexes"

Days = Annotated[float, Meta(ge=0)] | None


class Receiver(Struct, frozen=True, forbid_unknown_fields=True):
    url_env: str  # the environment variable that holds the address
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.9


class Job(Struct, frozen=True, forbid_unknown_fields=True):
    """Folders are relative to the project's."""

    cron: str | None = None
    timezone: str = "UTC"
    inbox: str | None = None
    settle_seconds: Annotated[float, Meta(ge=0)] = 30
    layout: Literal["table", "posts"] | None = None  # of every file in the inbox; otherwise its shape tells
    by: Literal["link", "thread"] = "link"
    namespace: str | None = None
    columns: dict[str, str] = {}
    labels: dict[str, str] = {}
    file_labels: dict[str, str] = {}
    header: bool = True
    offsets: str | None = None
    day_first: bool | None = None
    reports: str | None = "reports"
    report_days: Annotated[float, Meta(gt=0)] = 7
    sort: Literal["score", "reach", "growth"] = "score"
    top: Annotated[int, Meta(ge=1)] = 20
    retrain_after: Annotated[int, Meta(ge=1)] | None = None
    webhook: Receiver | None = None
    notify: list[Receiver] = []  # chat and mail


class Keep(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """For how many days. What has no number is kept for ever."""

    reports: Days = None
    models: Days = None
    scores: Days = None
    inbox: Days = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    neo4j: str | None = None
    encoder: str | None = None
    reranker: str | None = None  # a cross-encoder for `match`; empty for none
    publisher: str | None = None  # the desk's name in ClaimReview
    graph_memory_gb: Annotated[float, Meta(ge=0.1, le=1000)] | None = None  # for the embedded engine
    ratings: dict[str, Literal["fake", "real", "unsure"]] = {}  # the desk's own words
    keep: Keep = Keep()
    jobs: dict[str, Job] = {}


def load(project: Path) -> Settings:
    path = project / FILE_NAME
    if not path.exists():
        return Settings()
    try:
        settings = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}. Correct it; docs/jobs.md lists the settings.") from None
    for name in settings.jobs:
        check_job_name(name, f"{path}: ")
    return settings


def check_job_name(name: str, place: str = "") -> None:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise InputError(f"{place}The job name {name!r} may hold only letters, digits and dashes.")
