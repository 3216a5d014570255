"""Taking an account or a story out of the graph. Each step can be repeated."""

import polars as pl

from graphfnd.store import merge
from graphfnd.store.base import Session


def drop_user(session: Session, user: str) -> int:
    """Returns how many engagements went with it."""
    touched = session.read_each("read/histories", [user])["story"]
    others = session.read_each("read/engagements", touched.unique()).filter(pl.col("user") != user)
    tallies = touched.unique().to_frame("key").join(merge.tally(others), on="key", how="left")
    session.load("set-tallies", tallies.with_columns(pl.col("engagements", "sharers").fill_null(0)))
    session.write_each("write/drop-users", [user])
    merge.touch(session)
    return len(touched)


def drop_story(session: Session, story: str) -> int:
    """Returns how many engagements went with it. The accounts that the graph knows for nothing else go too."""
    sharers = session.read_each("read/engagements", [story])["user"]
    elsewhere = session.read_each("read/histories", sharers.unique()).filter(pl.col("story") != story)["user"]
    followed = session.read_each("read/followed", sharers.unique())["key"]
    session.write_each("write/drop-users", sorted(set(sharers) - {*elsewhere, *followed}))
    session.script("write/drop-story", story=story)
    session.write("write/drop-empty-domains")
    merge.touch(session)
    return len(sharers)
