"""Taking an account or a story out of the graph. Each step can be repeated."""

import polars as pl

from graphfnd.store import merge, nodes, posts
from graphfnd.store.base import Session
from graphfnd.store.tombstones import tombstone


def drop_user(session: Session, user: str) -> int:
    """Returns how many engagements went with it."""
    touched = session.read_each("read/histories", [user])["story"]
    posts.drop_those_of(session, [user])
    merge.retally(session, touched.unique(), without=user)
    session.write_each("write/drop-users", [user])
    merge.touch(session)
    return len(touched)


def drop_story(session: Session, story: str) -> int:
    """Returns how many engagements went with it. The accounts that the graph knows for nothing else go too."""
    # Its posts are barred too, so that a late reply to one starts no story of its own.
    own = session.read_each("read/posts-in", [story])["key"]
    session.bar(tombstone("story", key) for key in own)
    session.write_each("write/drop-posts", own)
    sharers = session.read_each("read/engagements", [story])["user"]
    elsewhere = session.read_each("read/histories", sharers.unique()).filter(pl.col("story") != story)["user"]
    followed = session.read_each("read/followed", sharers.unique())["key"]
    session.write_each("write/drop-users", sorted(set(sharers) - {*elsewhere, *followed}))
    nodes.drop_stories(session, [story])
    merge.touch(session)
    return len(sharers)
