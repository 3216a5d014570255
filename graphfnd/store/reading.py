"""From the store to an in-memory `Graph`: all of it, or only what some stories' scores depend on."""

from collections.abc import Sequence

import polars as pl

from graphfnd.errors import InputError, NotFoundError
from graphfnd.graph import Graph
from graphfnd.store.base import Session


def whole_graph(session: Session) -> Graph:
    stories = session.read("read/stories")
    engagements = session.read_each("read/shares", stories["key"]).drop_nulls("user")
    stories = stories.join(session.read("read/story-nodes"), on="key")
    return Graph.build(stories, session.read("read/user-nodes"), engagements, session.read("read/profiles"))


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


def resolve(session: Session, what: str, id: str, namespace: str | None = None) -> str:
    """The key of the story or user that a person knows by its bare id."""
    found = candidates(session, what, [id], namespace)["key"].sort().to_list()
    if not found:
        raise NotFoundError(f"There is no {what} with the id {id!r}. Check its spelling, or ingest it first.")
    if len(found) > 1:
        namespaces = ", ".join(key.partition(":")[0] for key in found)
        raise InputError(f"The {what} id {id!r} is in several namespaces ({namespaces}). Add --namespace.")
    return found[0]


def candidates(session: Session, what: str, ids: Sequence[str], namespace: str | None = None) -> pl.DataFrame:
    namespaces = [namespace] if namespace else session.read(f"read/{what}-namespaces")["namespace"].to_list()
    return session.read_each(f"read/{what}-keys", [f"{space}:{id}" for space in namespaces for id in set(ids)])
