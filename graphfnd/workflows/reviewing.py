"""What a reviewer looks at: one story, one account, and drawings."""

from pathlib import Path
from typing import cast

import polars as pl

from graphfnd.analysis import pictures
from graphfnd.files import write_text
from graphfnd.graph import Graph
from graphfnd.place import IMAGES
from graphfnd.records import FAKE, REAL, key_parts
from graphfnd.results import Account, Story
from graphfnd.store import questions, verdicts
from graphfnd.workflows.asking import query
from graphfnd.workspace import Workspace

_REPLIES_SHOWN = 50


def story(space: Workspace, id: str, namespace: str | None, drawings: bool) -> Story:
    with space.viewing() as (session, viewpoint):
        key = questions.resolve(session, "story", id, namespace)
        shown = cast(Story, questions.stories(session, [key]).row(0, named=True))
        given = verdicts.read(session, [key]).sort("at", descending=True, nulls_last=True)
        shown["corrections"] = questions.corrections(session, key).drop("key", "story").reverse().to_dicts()
    shown["label"] = next(iter(verdicts.standing(given, viewpoint.task)["label"]), None)
    shown["verdicts"] = given.drop("key", "story", "added_at").to_dicts()
    graph = space.graph_around([key])
    own = graph.engagements.filter(story=int(graph.rows_of([key])[0]))
    replies = own.drop_nulls("text").sort("at", "text", nulls_last=True).head(_REPLIES_SHOWN)
    authors = graph.users[replies["user"]].select(*key_parts(), "name")
    shown["replies"] = authors.hstack(replies.select("at", "text")).to_dicts()
    if drawings:
        shown["spread"] = pictures.spread(own["at"])
        shown["network"] = _network(space, graph, key) if own.height else None
    return shown


def picture(space: Workspace, id: str, namespace: str | None = None) -> tuple[bytes, str] | None:
    """The story's picture, and its format."""
    with space.store.reading() as session:
        name = questions.stories(session, [questions.resolve(session, "story", id, namespace)])["image"].item()
    file = f"{IMAGES}/{Path(name or '').name}"
    return (space.place.read(file), Path(name).suffix[1:]) if name and space.place.has(file) else None


def account(space: Workspace, id: str, namespace: str | None, page: slice) -> Account:
    with space.viewing() as (session, viewpoint):
        profile, history = questions.account(session, questions.resolve(session, "user", id, namespace), viewpoint.task)
    tallies = {label: (pl.col("label") == label).sum() for label in (FAKE, REAL)}
    record = history.unique("story").group_by("domain").agg(stories=pl.len(), **tallies).sort("domain")
    latest = history[page].with_columns(*key_parts("story")).drop("story")
    found = {"domains": record.to_dicts(), "history": latest.to_dicts(), "engagements": history.height}
    return cast(Account, profile.row(0, named=True) | found)


def draw(space: Workspace, id: str | None, path: Path | None, namespace: str | None) -> str:
    if id is None:
        drawing = pictures.overlap(query(space, "domain-overlap"))
    else:
        with space.store.reading() as session:
            key = questions.resolve(session, "story", id, namespace)
        drawing = _network(space, space.graph_around([key]), key)
    if path:
        write_text(path, drawing)
    return drawing


def _network(space: Workspace, graph: Graph, key: str) -> str:
    with space.viewing() as (session, viewpoint):
        return pictures.sharer_network(
            graph.labelled_by(verdicts.labels(session, viewpoint.task)), int(graph.rows_of([key])[0])
        )
