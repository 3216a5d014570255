"""Grouping stories by claim, and a person's corrections of that."""

import getpass
from collections.abc import Sequence

import polars as pl

from graphfnd.claims import grouping
from graphfnd.errors import InputError
from graphfnd.records import words_of
from graphfnd.settings import INDEXES
from graphfnd.store import claims, questions
from graphfnd.workspace import Workspace

COLUMNS = ("id", "claim", "checked_as", "stories", "reach", "growth", "label", "domain", "headline", "namespace")


def group(space: Workspace) -> None:
    """Give a claim to each story that has none."""
    with space.store.reading() as session:
        if (keys := claims.ungrouped(session)).is_empty():
            return
        told, new = claims.tellings(session), questions.stories(session, keys)

    def texts_of(keys: pl.Series) -> pl.Series:
        with space.store.reading() as session:
            return questions.texts(session, keys)

    new = new.with_columns(text=words_of("title", "text"))
    new = new.sort(pl.coalesce("first_at", "published_at"), "text", "key", nulls_last=True).select("key", "text")
    file = space.folder / INDEXES / "claims.safetensors"
    found = grouping.group(new, told, texts_of, file, space.encoder, space.encoders)
    with space.store.writing() as session:
        claims.add(session, found)


def listing(space: Workspace) -> pl.DataFrame:
    """The claims with the most stories first."""
    group(space)
    with space.viewing() as (session, viewpoint):
        rows = questions.described(session, questions.statuses(session, viewpoint))
    return rows.sort("stories", "reach", "claim", "at", "key", descending=[True, True, False, False, False]).select(
        COLUMNS
    )


def merge(space: Workspace, ids: Sequence[str], by: str | None, namespace: str | None) -> dict[str, str | int]:
    if len(ids) < 2:
        raise InputError("Name two or more claims to merge, each by its id or by one of its stories'.")
    group(space)
    with space.store.writing() as session:
        named = [
            id if claims.exists(session, id) else claims.of(session, questions.resolve(session, "story", id, namespace))
            for id in ids
        ]
        count = claims.merge(session, found := list(filter(None, named)), by or getpass.getuser())
    return {"claim": found[0], "stories": count}


def split(space: Workspace, id: str, by: str | None, namespace: str | None) -> dict[str, str | int]:
    group(space)
    with space.store.writing() as session:
        key = questions.resolve(session, "story", id, namespace)
        return {"claim": claims.split(session, key, by or getpass.getuser()), "stories": 1}
