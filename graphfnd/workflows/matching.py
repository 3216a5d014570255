"""Has someone already checked this?"""

from typing import cast

import polars as pl

from graphfnd.claims.matching import DEFAULT_RERANKER, Matcher
from graphfnd.errors import InputError, NotFoundError
from graphfnd.records import TEXT, key_parts
from graphfnd.results import Match
from graphfnd.settings import INDEXES
from graphfnd.store import factchecks, questions
from graphfnd.workspace import Workspace

_MOST = 100


def match(space: Workspace, count: int, text: str | None) -> pl.DataFrame:
    """For `text`, or else for each unchecked story."""
    if not 1 <= count <= _MOST or (text is not None and not text.strip()):
        raise InputError(f"Ask for 1 to {_MOST} fact-checks, for a text that is not empty.")
    with space.viewing() as (session, viewpoint):
        if (edition := factchecks.edition(session)) is None:
            raise NotFoundError("This project has no fact-checks. Load some with `graphfnd ingest factchecks`.")
        keys = questions.statuses(session, viewpoint).filter("unchecked")["key"] if text is None else None
    found = _of_text(space, text or "", count)[0] if keys is None else _match_and_store(space, keys, count, edition)
    namespace, id = key_parts()
    return _described(space, found).select(id, pl.exclude("key", "row"), namespace)


def sure_match(space: Workspace, key: str, text: str) -> Match | None:
    """The story's stored one, if that is up to date."""
    with space.store.reading() as session:
        if (edition := factchecks.edition(session)) is None:
            return None
        stored = factchecks.matches(session, pl.Series([key])).select("factcheck", "similarity")
        is_fresh = factchecks.is_matched(session, key, edition)
    found = _described(space, stored if is_fresh else _of_text(space, text)[1])
    found = found.select(list(Match.__annotations__))
    return cast(Match, found.row(0, named=True)) if found.height else None


def refresh(space: Workspace, keys: pl.Series) -> None:
    """Match those of these stories that are new, or that fact-checks have come since."""
    with space.store.reading() as session:
        if (edition := factchecks.edition(session)) is None:
            return
        due = keys.filter(keys.is_in(factchecks.unmatched(session, edition).implode()))
    if len(due):
        _match_and_store(space, due, 0, edition)


def _described(space: Workspace, found: pl.DataFrame) -> pl.DataFrame:
    with space.store.reading() as session:
        checks = factchecks.read(session, found["factcheck"])
    return found.hstack(checks.select("rating", "publisher", "url", "title", checked="claim"))


def _of_text(space: Workspace, text: str, count: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    nearest, sure = _matcher(space).match(pl.Series([text.encode(errors="replace").decode()]), count)
    return nearest.with_columns(key=pl.lit(None, TEXT)), sure


def _match_and_store(space: Workspace, keys: pl.Series, count: int, edition: float) -> pl.DataFrame:
    with space.store.reading() as session:
        texts = questions.texts(session, keys)
    nearest, sure = (rows.with_columns(key=keys.gather(rows["row"])) for rows in _matcher(space).match(texts, count))
    with space.store.writing() as session:
        factchecks.set_matches(session, keys, sure, edition)
    return nearest


def _matcher(space: Workspace) -> Matcher:
    def read(ids: pl.Series) -> pl.DataFrame:
        with space.store.reading() as session:
            return factchecks.read(session, ids)

    with space.store.reading() as session:
        checks = factchecks.wordings(session)
    # A project that names its own encoder may be offline, or not in English.
    reranker = space.settings.reranker
    reranker = DEFAULT_RERANKER if reranker is None and not space.settings.encoder else reranker
    return Matcher(
        checks, read, space.folder / INDEXES / "factchecks.safetensors", space.encoder, reranker, space.encoders
    )
