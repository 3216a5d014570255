"""The list of saved models, and which is current. Their files are in the project's place."""

import uuid

import polars as pl

from graphfnd.store.base import Session

ALL, CURRENT = "all", "current"


def read(session: Session, which: str) -> pl.DataFrame:
    """records.MODELS, for ALL, CURRENT or a name."""
    return session.read("read/models", which=which)


def names(session: Session) -> list[str]:
    return session.read("read/model-turns")["name"].to_list()


def history(session: Session) -> list[str]:
    """The models that have been current, the present one last."""
    return session.read("read/model-turns").drop_nulls("turn").sort("turn")["name"].to_list()


def put(session: Session, name: str, recipe: str, figures: str, card: str) -> None:
    session.write("write/model", name=name, recipe=recipe, figures=figures, card=card, edition=uuid.uuid4().hex)


def make_current(session: Session, name: str, dropped: str = "") -> None:
    turn = max(session.read("read/model-turns")["turn"].drop_nulls(), default=0) + 1
    session.write("write/current-model", name=name, turn=turn, dropped=dropped)


def drop(session: Session, names: list[str]) -> None:
    session.write_each("write/drop-models", names)
