"""What to load, and how. docs/ingest.md explains the options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from graphfnd.settings import Job


@dataclass(frozen=True)
class Options:
    namespace: str | None = None
    user_namespace: str | None = None
    domain: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # ours → theirs
    labels: Mapping[str, str] = field(default_factory=dict)  # theirs → fake, real, unsure or nothing
    file_labels: Mapping[str, str] = field(default_factory=dict)  # a pattern of files or folders → their label
    header: bool = True
    offsets: str | None = None  # the unit, where `at` counts from the story's time
    timezone: str = "UTC"
    day_first: bool | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    without_labels: Sequence[str] = ()  # domains
    by: str = "link"  # what makes posts one story: link or thread
    replace: bool = False  # an unrelated story overwrites the one that has its id

    @classmethod
    def of(cls, job: Job) -> "Options":
        return cls(**{own.name: getattr(job, own.name) for own in fields(cls) if hasattr(job, own.name)})


@dataclass(frozen=True)
class Request:
    layout: str
    paths: Sequence[Path]
    options: Options
    engagements: Sequence[Path] = ()
    images: Sequence[Path] = ()
    dry_run: bool = False
    posts: Sequence[Path] = ()  # beside the tables of an inbox
    checks_every_file: bool = False  # name all unusable files, instead of stopping at the first
    turns: Mapping[Path, int] = field(default_factory=dict)  # a file with a later turn corrects one with an earlier

    @property
    def all_paths(self) -> list[Path]:
        return [*self.paths, *self.engagements, *self.images, *self.posts]
