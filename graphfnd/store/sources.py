"""Rated news sites, and which story is from which."""

import polars as pl

from graphfnd import links
from graphfnd.records import TEXT
from graphfnd.store.base import Session
from graphfnd.store.outcome import Outcome

# Anyone can publish on these, so their rating says little of one link.
_PLATFORMS = frozenset(
    [
        "youtube.com",
        "facebook.com",
        "instagram.com",
        "x.com",
        "tiktok.com",
        "reddit.com",
        "t.me",
        "medium.com",
        "substack.com",
        "blogspot.com",
        "wordpress.com",
        "tumblr.com",
        "google.com",
        "archive.org",
        "vimeo.com",
        "imgur.com",
        "linkedin.com",
        "weibo.com",
    ]
)


def add(session: Session, given: pl.DataFrame, outcome: Outcome, dry_run: bool = False) -> bool:
    """A later rating replaces an earlier one. Returns whether anything changed."""
    rated, stored = given.group_by("host").agg(pl.mean("quality")), session.read("read/sources")
    new = rated.join(stored, on="host", how="anti")
    changed = rated.join(stored, on="host", how="semi").join(stored, on=["host", "quality"], how="anti")
    outcome.count("sources", given.height, new.height, changed.height)
    if dry_run:
        return False
    session.load("add-sources", new)
    session.load("set-sources", changed)
    stories = session.read("read/story-sources")
    has_changed = bool(link(session, stories) or new.height or changed.height)
    if has_changed:
        session.write_each("write/outdate-scores", stories["key"])
    return has_changed


def link(session: Session, stories: pl.DataFrame) -> int:
    """Join each story's `url` to the nearest rated host; `source` is the one it has. Returns how many changed."""
    if stories.is_empty() or not (rated := set(session.read("read/sources")["host"]) - _PLATFORMS):
        return 0

    def source(url: str | None) -> str | None:
        return next(
            filter(rated.__contains__, links.with_parents(links.host_of(links.canonical(url or "") or ""))), None
        )

    stories = stories.with_columns(host=pl.Series(map(source, stories["url"]), dtype=TEXT))
    changed = stories.filter(pl.col("host").ne_missing(pl.col("source")))
    session.write_each("write/leave-source", changed.drop_nulls("source")["key"])
    session.load("add-from", changed.select("key", "host").drop_nulls())
    return changed.height


def are_rated(session: Session) -> bool:
    return not session.read("read/any-source").is_empty()
