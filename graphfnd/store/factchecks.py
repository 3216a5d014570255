"""Published fact-checks, and the stories that surely match one."""

import time

import polars as pl

from graphfnd.records import FACTCHECKS, conform
from graphfnd.store.base import Session
from graphfnd.store.outcome import Outcome

_FIELDS = [name for name in FACTCHECKS if name not in ("id", "added_at")]


def add(session: Session, given: pl.DataFrame, outcome: Outcome, dry_run: bool = False) -> None:
    """A later version of one replaces the earlier."""
    checks = conform(given.unique("id", keep="last"), FACTCHECKS)
    checks = checks.with_columns(added_at=max(time.time(), (edition(session) or 0) + 0.001))
    stored = session.read_each("read/factchecks-of", checks["id"])
    new = checks.join(stored, on="id", how="anti")
    changed = checks.join(stored, on="id", how="semi").join(stored, on=["id", *_FIELDS], how="anti", nulls_equal=True)
    outcome.count("factchecks", given.height, new.height, changed.height)
    if not dry_run:
        session.load("set-factchecks", changed)
        session.load("add-factchecks", new)


def read(session: Session, ids: pl.Series) -> pl.DataFrame:
    """In the order of `ids`."""
    found = session.read_each("read/factchecks-of", ids.drop_nulls().unique())
    return ids.to_frame("id").join(found, on="id", how="left", maintain_order="left")


def wordings(session: Session) -> pl.DataFrame:
    return session.read("read/factcheck-wordings")


def edition(session: Session) -> float | None:
    """It grows whenever a fact-check is added or changed. None while there is none."""
    return next(iter(session.read("read/factcheck-edition")["edition"]), None)


def unmatched(session: Session, edition: float) -> pl.Series:
    """The stories that have not been compared with this edition."""
    return session.read("read/unmatched", edition=edition)["key"]


def is_matched(session: Session, story: str, edition: float) -> bool:
    return session.read_each("read/matched", [story]).filter(pl.col("matched") >= edition).height > 0


def set_matches(session: Session, stories: pl.Series, matches: pl.DataFrame, edition: float) -> None:
    """`matches` has `key`, `factcheck` and `similarity`, for those of `stories` that have one."""
    session.write_each("write/drop-matches", stories)
    still_here = matches.join(session.read_each("read/story-keys", matches["key"]), on="key")
    session.load("add-matches", still_here.select("key", "factcheck", "similarity"))
    session.load("set-matched", stories.to_frame("key").with_columns(edition=edition))


def matches(session: Session, stories: pl.Series) -> pl.DataFrame:
    """`key`, and the `factcheck` with its `rating`, `publisher`, `check_url` and `similarity`."""
    return session.read_each("read/matches-of", stories)
