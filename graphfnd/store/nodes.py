"""The rows each bulk statement takes. The embedded engine matches columns by position."""

from collections.abc import Sequence

import polars as pl

from graphfnd.records import CONTENT, FLOAT, INT, PROFILE, TEXT, Schema, conform, key_parts
from graphfnd.store import claims
from graphfnd.store.base import Session

# Kept on the story so that `stats`, triage and scheduled scoring need not walk its edges.
TALLIES: Schema = {"engagements": INT, "sharers": INT, "first_at": INT}
PACE: Schema = {"last_at": INT, "recent": INT, "earlier": INT}  # engagements in its last hour, and the one before
_UNMODELLED: Schema = {"suspicion": FLOAT, "reason": TEXT, "matched": FLOAT}
_NAMED: Schema = {"key": TEXT, "namespace": TEXT, "id": TEXT}
_LATEST: Schema = {"label": TEXT, "p_fake": FLOAT, "caution": TEXT, "scored_by": TEXT, "scored_on": INT, "seen": FLOAT}


def add_stories(session: Session, stories: pl.DataFrame) -> None:
    columns = {**_NAMED, **CONTENT, **TALLIES, **_LATEST, "changed_at": FLOAT, **PACE, **_UNMODELLED}
    rows = conform(stories.with_columns(*key_parts()), columns)
    session.load("add-stories", rows.with_columns(pl.col("engagements", "sharers").fill_null(0)))


def set_stories(session: Session, stories: pl.DataFrame) -> None:
    """Each has its content, and what is stored beside it as `_stored`."""
    is_reworded = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_stored")) for name in ("title", "text"))
    claims.reopen(session, stories.filter(is_reworded)["key"])
    session.load("set-stories", stories.select("key", *CONTENT))


def drop_stories(session: Session, keys: Sequence[str] | pl.Series) -> None:
    session.write_each("write/drop-stories", keys)
    session.write("write/drop-empty-domains")
    session.write("write/drop-empty-claims")


def user_rows(users: pl.DataFrame) -> pl.DataFrame:
    return conform(users.with_columns(*key_parts()), {**_NAMED, **PROFILE})
