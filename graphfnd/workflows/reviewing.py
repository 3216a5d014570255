"""What a reviewer looks at: the ranked list, one story, one account, and drawings."""

from pathlib import Path
from typing import cast

import polars as pl

from graphfnd.analysis import pictures
from graphfnd.errors import require_known
from graphfnd.files import write_text
from graphfnd.graph import Graph
from graphfnd.place import IMAGES
from graphfnd.records import FAKE, REAL, UNSURE, by_claim, key_parts, moment, sorted_by
from graphfnd.results import Account, Story, Triage
from graphfnd.store import questions, verdicts
from graphfnd.workflows.asking import query
from graphfnd.workspace import Workspace

STATUSES = ("unchecked", "repeats", FAKE, REAL, UNSURE, "all")

_REPLIES_SHOWN = 50
_HISTORY_SHOWN = 100


def triage(
    space: Workspace,
    search: str,
    domain: str | None,
    status: str,
    since: str | None,
    until: str | None,
    order: str,
    page: slice,
) -> Triage:
    require_known("status", status, STATUSES)
    wanted = {"all": pl.lit(True), "unchecked": questions.IS_WAITING, "repeats": questions.IS_REPEAT}
    with space.viewing() as (session, viewpoint):
        found = questions.statuses(session, viewpoint, words=search.strip().lower()).filter(
            wanted.get(status, pl.col("label") == status),
            not domain or pl.col("domain") == domain,
            not since or pl.col("at") >= moment(since),
            not until or pl.col("at") < moment(until),
        )
        due = found.filter("unchecked", questions.IS_DUE if viewpoint.model else pl.col("reason").is_null()).height
        found = sorted_by(by_claim(found) if status in ("unchecked", "repeats") else found, order)
        return Triage(
            total=found.height,
            stories=questions.described(session, found[page]).drop("key").rename({"run": "scored_by"}).to_dicts(),
            due=due,
            domains=questions.domains(session),
            model=viewpoint.model,
        )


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


def account(space: Workspace, id: str, namespace: str | None) -> Account:
    with space.viewing() as (session, viewpoint):
        profile, history = questions.account(session, questions.resolve(session, "user", id, namespace), viewpoint.task)
    tallies = {label: (pl.col("label") == label).sum() for label in (FAKE, REAL)}
    record = history.unique("story").group_by("domain").agg(stories=pl.len(), **tallies).sort("domain")
    latest = history.head(_HISTORY_SHOWN).with_columns(*key_parts("story")).drop("story")
    return cast(Account, profile.row(0, named=True) | {"domains": record.to_dicts(), "history": latest.to_dicts()})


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
