"""The ranked list: filtered, searched and paged."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import cast
from weakref import WeakKeyDictionary

import polars as pl

from graphfnd.analysis import search
from graphfnd.errors import InputError, require_known
from graphfnd.records import FAKE, REAL, UNSURE, by_claim, moment, sorted_by, words_of
from graphfnd.results import ListedStory, Triage
from graphfnd.store import questions
from graphfnd.store.base import Session
from graphfnd.workspace import Workspace

STATUSES = ("unchecked", "unscored", "repeats", FAKE, REAL, UNSURE, "all")

_BY_CLAIM = STATUSES[:3]
_searched: WeakKeyDictionary[Workspace, tuple[float, pl.DataFrame]] = WeakKeyDictionary()
_folding = threading.Lock()


@dataclass(frozen=True)
class Page:
    """It begins at `offset` or, so that it does not slide as stories leave the list, `after` the story with this
    key. Or it ends `before` one."""

    limit: int
    offset: int = 0
    after: str | None = None
    before: str | None = None

    def start(self, everything: pl.DataFrame, found: pl.DataFrame) -> int:
        """Both have each story's `place` in the order."""
        for place in everything.filter(pl.col("key") == (self.after or self.before or ""))["place"]:
            if self.after:
                return found.filter(pl.col("place") <= place).height
            return max(0, found.filter(pl.col("place") < place).height - self.limit)
        return self.offset


def triage(
    space: Workspace,
    words: str,
    domain: str | None,
    status: str,
    since: str | None,
    until: str | None,
    order: str,
    page: Page,
) -> Triage:
    require_known("status", status, STATUSES)
    with space.viewing() as (session, viewpoint):
        everything, is_loose = sorted_by(questions.statuses(session, viewpoint), order), False
        if words.strip():
            everything, is_loose = _matching(space, session, everything, words.strip(), order)
        everything = everything.with_row_index("place")
        is_unscored = questions.IS_WAITING & pl.col("p_fake" if viewpoint.model else "reason").is_null()
        wanted = {"unchecked": questions.IS_WAITING, "unscored": is_unscored, "repeats": questions.IS_REPEAT}
        found = everything.filter(
            pl.lit(True) if status == "all" else wanted.get(status, pl.col("label") == status),
            not domain or pl.col("domain") == domain,
            not since or pl.col("at") >= moment(since),
            not until or pl.col("at") < moment(until),
        )
        due = found.filter("unchecked", questions.IS_DUE if viewpoint.model else pl.col("reason").is_null()).height
        unscored = found.filter(is_unscored).height
        found = by_claim(found) if status in _BY_CLAIM else found
        start = page.start(everything, found)
        return Triage(
            total=found.height,
            offset=start,
            stories=_listed(session, found.slice(start, page.limit).drop("place")),
            due=due,
            unscored=unscored,
            elsewhere=everything.height if found.is_empty() else 0,
            is_loose=is_loose,
            domains=questions.domains(session),
            model=viewpoint.model,
        )


def claim(space: Workspace, id: str, namespace: str | None) -> list[ListedStory]:
    """The stories that tell the same claim as this one, oldest first."""
    with space.viewing() as (session, viewpoint):
        key = questions.resolve(session, "story", id, namespace)
        rows = questions.statuses(session, viewpoint, questions.retellings(session, key))
        return _listed(session, rows.sort("at", "key", nulls_last=True))


def _listed(session: Session, rows: pl.DataFrame) -> list[ListedStory]:
    return cast(
        list[ListedStory], questions.described(session, rows).drop("key").rename({"run": "scored_by"}).to_dicts()
    )


def _matching(
    space: Workspace, session: Session, rows: pl.DataFrame, words: str, order: str
) -> tuple[pl.DataFrame, bool]:
    """The stories with these words, id or link. Failing that, and then with True, those with most of the words."""
    texts = _texts(space, session)
    keys = texts.filter(search.holding_all(texts["text"], words) | (pl.col("id") == words.lower()))["key"].to_list()
    with suppress(InputError):
        keys.append(questions.resolve(session, "story", words.encode(errors="replace").decode()))
    if keys:
        return rows.filter(pl.col("key").is_in(keys)), False
    close = texts.select("key", closeness=search.closeness(texts["text"], words)).drop_nulls()
    rows = rows.join(close, on="key", maintain_order="left")
    rows = rows.sort("closeness", descending=True, maintain_order=True) if order == "score" else rows
    return rows.drop("closeness"), not rows.is_empty()


def _texts(space: Workspace, session: Session) -> pl.DataFrame:
    """Kept until the graph changes."""
    with _folding:
        revision, kept = session.revision(), _searched.get(space)
        if kept is None or kept[0] != revision:
            text = search.folded(words_of("title", "text"))
            texts = questions.stories(session).select("key", pl.col("id").str.to_lowercase(), text=text)
            kept = _searched[space] = revision, texts
    return kept[1]
