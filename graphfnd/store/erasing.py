"""Removing one account for good."""

import polars as pl

from graphfnd.records import CONTENT
from graphfnd.store import merge, nodes
from graphfnd.store.base import Session


def forget(session: Session, user: str) -> int:
    """Returns how many engagements went with it."""
    tombstone = pl.DataFrame({"key": [merge.tombstone(user)]})
    session.load("add-forgotten", tombstone.join(session.read("read/forgotten"), on="key", how="anti"))
    touched = session.read_each("read/histories", [user])["story"]
    others = session.read_each("read/engagements", touched.unique()).filter(pl.col("user") != user)
    stories = session.read_each("read/stories-of", touched.unique()).select("key", *CONTENT)
    stories = stories.join(merge.tally(others), on="key", how="left")
    session.load(
        "set-stories",
        stories.with_columns(pl.col("engagements", "sharers").fill_null(0)).select("key", *CONTENT, *nodes.TALLIES),
    )
    session.write("write/forget", user=user)
    merge.touch(session)
    return len(touched)
