"""The record that every platform's posts are mapped to, and what a mapping is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct

from graphfnd.ingest.tables.header import Shape

Json: TypeAlias = dict[str, Any]
Time: TypeAlias = str | float | None  # as the platform writes it


class Card(NamedTuple):
    """What a platform shows of a link."""

    url: str | None
    title: str | None = None
    summary: str | None = None
    image_url: str | None = None


class Post(Struct, gc=False):
    """Ids are as the platform gives them."""

    id: str
    user: str | None = None
    at: Time = None
    text: str | None = None
    kind: str = "post"
    parent: str | None = None  # the post that it answers
    root: str | None = None  # the first post of its thread, where the platform says
    cards: Sequence[Card] = ()  # the one that it shows comes first
    title: str | None = None  # a post's own
    edition: int = 0  # greater for a later one
    deleted: bool = False
    prefixes: tuple[str, str] = ("", "")  # of its id and its parent's, where a platform's ids are of several series


class Author(Struct, gc=False):
    id: str
    name: str | None = None
    description: str | None = None
    followers: int | None = None
    following: int | None = None
    posts: int | None = None
    verified: bool | None = None
    created_at: Time = None
    profile_at: Time = None


Found: TypeAlias = Iterator[Post | Author]


@dataclass(frozen=True, eq=False)
class Platform:
    namespace: str
    own_hosts: Sequence[str]  # links to these are its own posts and pictures
    read: Callable[[Json], Found]  # a JSON object, or a table's row
    fits: Callable[[Json], object] = lambda _: False  # whether a JSON object is one of its own
    table: Shape | None = None


def dig(value: Any, *path: str) -> Any:
    """None where the path breaks off."""
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def microseconds(time: str | None) -> int:
    """0 for what is no time. Anyone may write a Bluesky record."""
    try:
        return int(datetime.fromisoformat(time or "").timestamp() * 1e6)
    except (ValueError, OverflowError):
        return 0
