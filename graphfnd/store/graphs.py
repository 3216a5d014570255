"""From the store to an in-memory `Graph`: all of it, or only what some stories' scores depend on."""

from collections.abc import Sequence

import polars as pl

from graphfnd.graph import Graph
from graphfnd.store.base import Session


def whole_graph(session: Session) -> Graph:
    stories = session.read("read/stories")
    engagements = session.read_each("read/shares", stories["key"]).drop_nulls("user")
    stories = stories.join(session.read("read/story-nodes"), on="key")
    return Graph.build(stories, session.read("read/user-nodes"), engagements, session.read("read/profiles"))


def is_few(session: Session, keys: Sequence[str]) -> bool:
    """Past a twentieth of the stories, their neighbourhood is most of the graph, and one scan is faster."""
    return len(keys) <= max(1, session.read("read/story-count").item() / 20)


def neighbourhood(session: Session, keys: Sequence[str]) -> Graph:
    return surroundings(
        session, session.read_each("read/stories-of", keys), session.read_each("read/engagements", keys)
    )


def surroundings(session: Session, stories: pl.DataFrame, engagements: pl.DataFrame) -> Graph:
    """The stories, their sharers, and every other story that those sharers engaged with."""
    sharers = engagements["user"].unique()
    histories = session.read_each("read/histories", sharers).join(stories, left_on="story", right_on="key", how="anti")
    stories = pl.concat([stories, session.read_each("read/stories-of", histories["story"].unique())], how="diagonal")
    numbered = pl.concat([engagements, histories], how="diagonal").with_columns(
        pl.col("story").cast(pl.Enum(stories["key"])).to_physical(),
        pl.col("user").cast(pl.Enum(sharers)).to_physical(),
    )
    users = sharers.to_frame("key").with_row_index("node")
    return Graph.build(stories.with_row_index("node"), users, numbered, session.read_each("read/users-of", sharers))
