"""Removing one account for good."""

import polars as pl

from graphfnd.store import merge
from graphfnd.store.base import Session


def forget(session: Session, user: str) -> int:
    """Returns how many engagements went with it."""
    tombstone = pl.DataFrame({"key": [merge.tombstone(user)]})
    session.load("add-forgotten", tombstone.join(session.read("read/forgotten"), on="key", how="anti"))
    touched = session.read_each("read/histories", [user])["story"]
    others = session.read_each("read/engagements", touched.unique()).filter(pl.col("user") != user)
    tallies = touched.unique().to_frame("key").join(merge.tally(others), on="key", how="left")
    session.load("set-tallies", tallies.with_columns(pl.col("engagements", "sharers").fill_null(0)))
    session.write("write/forget", user=user)
    merge.touch(session)
    return len(touched)
