"""Platforms' records as the columns that the store takes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import polars as pl
from msgspec.structs import astuple

from graphfnd import links
from graphfnd.ingest.found import Posts
from graphfnd.ingest.posts.platform import Author, Card, Post
from graphfnd.ingest.posts.registry import own_hosts
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables.rows import as_text
from graphfnd.ingest.tables.times import Clock
from graphfnd.records import BOOL, INT, POSTS, TEXT, USERS, conform, words_of

_POST = {
    **dict.fromkeys(("post", "user", "at", "text", "kind", "parent", "answers", "own_title", "prefix"), TEXT),
    **dict.fromkeys(("link", "url", "title", "summary", "image_url", "domain"), TEXT),
    "edition": INT,
    "deleted": BOOL,
}
_AUTHOR = dict(USERS) | {"created_at": TEXT, "profile_at": TEXT}
_NO_LINK = (None,) * 5


class Columns:
    """One namespace's posts, gathered until there are enough for a frame."""

    def __init__(self, namespace: str, options: Options) -> None:
        self._namespace, self._options, self._own_hosts = namespace, options, own_hosts(namespace)
        self._posts: list[tuple[Any, ...]] = []
        self._authors: list[tuple[Any, ...]] = []
        self._news_link: Callable[[str], tuple[str, str] | None] = lru_cache(1 << 16)(self._as_news_link)

    def __len__(self) -> int:
        return len(self._posts)

    def add(self, found: Iterable[Post | Author], domain: str | None) -> None:
        for one in found:
            if isinstance(one, Author):
                self._authors.append(astuple(one))
                continue
            id, user, at, text, kind, parent, root, cards, title, edition, deleted, (prefix, theirs) = astuple(one)
            answers = root or (parent and f"{theirs}{parent}")
            link = self._link(cards) if cards and not answers else _NO_LINK
            self._posts.append(
                (id, user, at, text, kind, parent, answers, title, prefix, *link, domain, edition, deleted)
            )

    def keys(self, post: Post) -> list[str]:
        """Its own, and those of the stories that it may be in."""
        answered = (post.root, post.parent and f"{post.prefixes[1]}{post.parent}")
        own = [f"{self._namespace}:{id}" for id in (f"{post.prefixes[0]}{post.id}", *answered) if id]
        return own if any(answered) else [*own, *filter(None, self._link(post.cards)[:1])]

    def take(self) -> Iterator[Posts]:
        """What has been added since the last time."""
        if not self._posts:
            return
        posts, authors = _framed(self._posts, _POST), _framed(self._authors, _AUTHOR).unique()
        self._posts, self._authors = [], []
        read, space = Clock(self._options.timezone).read, f"{self._namespace}:"
        is_first = pl.col("answers").is_null()
        posts = posts.with_columns(
            key=space + pl.col("prefix") + pl.col("post"),
            user=space + pl.col("user"),
            answers=space + pl.col("answers"),
            at=read(posts["at"]),
            link=pl.col("link") if self._options.by == "link" else None,
            # A post with a title of its own is its own card.
            title=pl.when(is_first).then(pl.coalesce("own_title", "title")),
            summary=pl.when(is_first & pl.col("own_title").is_not_null()).then("text").otherwise("summary"),
            text=pl.when(is_first).then("text").otherwise(words_of("own_title", "text")),
        ).with_columns(pl.col("text", "title", "summary", "url").str.strip_chars().replace("", None))
        authors = authors.with_columns(
            pl.col("description").str.strip_chars().replace("", None),
            key=space + pl.col("key"),
            created_at=read(authors["created_at"]),
            profile_at=read(authors["profile_at"]),
        )
        yield Posts(conform(posts, POSTS).drop_nulls("key"), conform(authors, USERS).drop_nulls("key"))

    def _link(self, cards: Sequence[Card]) -> tuple[str | None, ...]:
        for url, *shown in cards:
            if isinstance(url, str) and (link := self._news_link(url)):
                return *link, *shown
        return _NO_LINK

    def _as_news_link(self, url: str) -> tuple[str, str] | None:
        """Its story's key, and its address."""
        if re.fullmatch(r"[\w-]+", url):  # An anonymised table numbers its links.
            return links.story_key(f"{self._namespace}:{url}"), ""
        if url.startswith("/") or not (link := links.canonical(url)):
            return None
        if self._own_hosts.intersection(links.with_parents(links.host_of(link))):
            return None
        return links.story_key(link), links.unwrapped(url)


def _framed(rows: list[tuple[Any, ...]], schema: dict[str, Any]) -> pl.DataFrame:
    def column(name: str, values: Sequence[Any]) -> pl.Series:
        try:
            return pl.Series(name, values, schema[name])
        except (TypeError, ValueError, OverflowError):  # Numbers where text is usual, or the reverse, or half an emoji.
            texts = pl.Series(name, [None if value is None else as_text(str(value)) for value in values], TEXT)
            return (
                texts.str.to_lowercase() == "true" if schema[name] == BOOL else texts.cast(schema[name], strict=False)
            )

    if not rows:
        return pl.DataFrame(schema=schema)
    return pl.DataFrame([column(name, values) for name, values in zip(schema, zip(*rows, strict=True), strict=True)])
