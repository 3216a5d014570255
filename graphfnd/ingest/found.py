"""The records that readers yield."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

import polars as pl

from graphfnd.records import DEFAULT_TASK, INT, POSTS, TEXT, USERS, Batch, frame

# Where in one's own tables a story or label was read, and that file's turn.
ORIGIN = {"place": TEXT, "turn": INT}


class Story(NamedTuple):
    key: str
    domain: str | None = None
    title: str | None = None
    text: str | None = None
    url: str | None = None
    image: Path | None = None
    image_url: str | None = None
    published_at: int | None = None


class Label(NamedTuple):
    story: str
    label: str
    task: str = DEFAULT_TASK


class Profile(NamedTuple):
    key: str
    name: str | None = None
    description: str | None = None
    followers: int | None = None
    following: int | None = None
    posts: int | None = None
    verified: bool | None = None
    created_at: int | None = None
    profile_at: int | None = None


class Follow(NamedTuple):
    follower: str
    followed: str


class Engagement(NamedTuple):
    user: str
    kind: str
    post: str | None = None
    parent: str | None = None
    at: int | None = None
    text: str | None = None


@dataclass
class Cascade:
    """One story's engagements, by column because there are millions. An empty column is all null."""

    story: str
    user_namespace: str
    user: list[str]
    kind: list[str]
    post: list[str | None] = field(default_factory=list)
    parent: list[str | None] = field(default_factory=list)
    at: list[int | None] = field(default_factory=list)
    text: list[str | None] = field(default_factory=list)

    @classmethod
    def of(cls, story: str, user_namespace: str, posts: Iterable[Engagement]) -> "Cascade":
        columns = [list(column) for column in zip(*posts, strict=True)] or [[], []]
        return cls(story, user_namespace, *columns)


@dataclass(frozen=True)
class Posts:
    """Posts whose stories are not known yet, and their authors."""

    posts: pl.DataFrame
    users: pl.DataFrame

    @classmethod
    def none(cls) -> "Posts":
        return cls(frame(POSTS), frame(USERS))


class Reference(NamedTuple):
    """Rows of what others have published."""

    table: str  # sources or factchecks
    rows: pl.DataFrame


# A reader that works on whole columns yields a Batch.
Record: TypeAlias = Story | Label | Profile | Follow | Cascade | Batch | Posts | Reference
