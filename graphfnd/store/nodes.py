"""The rows each bulk statement takes. The embedded engine matches columns by position."""

import polars as pl

from graphfnd.records import CONTENT, FLOAT, INT, PROFILE, TEXT, Schema, conform, key_parts
from graphfnd.store.base import Session

# Kept on the story so that `stats`, triage and scheduled scoring need not walk its edges.
TALLIES: Schema = {"engagements": INT, "sharers": INT, "first_at": INT}
_NAMED: Schema = {"key": TEXT, "namespace": TEXT, "id": TEXT}
_LATEST: Schema = {"label": TEXT, "p_fake": FLOAT, "caution": TEXT, "scored_by": TEXT, "scored_on": INT, "seen": FLOAT}


def add_stories(session: Session, stories: pl.DataFrame) -> None:
    rows = conform(stories.with_columns(*key_parts()), {**_NAMED, **CONTENT, **TALLIES, **_LATEST, "changed_at": FLOAT})
    session.load("add-stories", rows.with_columns(pl.col("engagements", "sharers").fill_null(0)))


def user_rows(users: pl.DataFrame) -> pl.DataFrame:
    return conform(users.with_columns(*key_parts()), {**_NAMED, **PROFILE})
