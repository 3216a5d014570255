"""Which story tells which claim."""

from collections.abc import Sequence

import polars as pl

from graphfnd.records import TELLINGS, conform, new_claim
from graphfnd.store.base import Session


def tellings(session: Session, claims: Sequence[str] | pl.Series | None = None) -> pl.DataFrame:
    """records.TELLINGS."""
    return session.read("read/tellings") if claims is None else session.read_each("read/tellings-of", claims)


def ungrouped(session: Session) -> pl.Series:
    return session.read("read/ungrouped")["key"]


def add(session: Session, given: pl.DataFrame) -> None:
    """For the stories that are still here and still have no claim."""
    new = conform(given, TELLINGS).filter(pl.col("story").is_in(ungrouped(session).implode()))
    ids = new.select(id=pl.col("claim").unique())
    session.load("add-claims", ids.join(session.read_each("read/claim-ids", ids["id"]), on="id", how="anti"))
    session.load("add-tellings", new)


def of(session: Session, story: str) -> str | None:
    return next(iter(session.read_each("read/statuses-of", [story])["claim"]), None)


def exists(session: Session, claim: str) -> bool:
    return not session.read_each("read/claim-ids", [claim]).is_empty()


def merge(session: Session, claims: Sequence[str], by: str) -> int:
    """The first keeps its id. Returns how many stories it then has."""
    members = tellings(session, list(dict.fromkeys(claims)))
    _move(session, members["story"], claims[0], by)
    return members.height


def split(session: Session, story: str, by: str) -> str:
    """Returns the story's new claim. The others keep the old one."""
    told = tellings(session)
    old = told.filter(story=story)["claim"].item()
    claim = old if told.filter(claim=old).height == 1 else new_claim(story, set(told["claim"]))
    _move(session, pl.Series([story]), claim, by)
    return claim


def reopen(session: Session, stories: pl.Series) -> None:
    """Their words have changed, so they are to be grouped and matched again. What a person decided stands."""
    if len(stories):
        session.write_each("write/reopen", stories)
        session.write_each("write/drop-matches", stories)
        session.write("write/drop-empty-claims")


def _move(session: Session, stories: pl.Series, claim: str, by: str) -> None:
    session.script("write/move-tellings", keys=stories.to_list(), claim=claim, who=by)
    session.write("write/drop-empty-claims")
