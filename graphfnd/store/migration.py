"""Bringing the content of an older graph up to date, once its schema is. Each step can be repeated."""

import polars as pl

from graphfnd.progress import track
from graphfnd.store import merge
from graphfnd.store.base import SCHEMA_VERSION, Session


def upgrade(session: Session, version: int) -> None:
    if version < 2:
        session.script("migrations/content-2")
        session.write("write/revision", revision="")  # It was a random token.
        session.bar(session.tombstones())
        merge.touch(session)
    if version < 3:  # It had no tallies of pace.
        stories = session.read("read/statuses").select("key", part=pl.col("engagements").cum_sum() // 1_000_000)
        for part in track(stories.partition_by("part"), "Upgrading the graph", "parts"):
            merge.retally(session, part["key"])
    session.write("write/marker", version=SCHEMA_VERSION)
