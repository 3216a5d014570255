"""Verdicts are only ever added; a story's label is whichever of them stands."""

import math
from collections.abc import Mapping, Sequence

import polars as pl

from graphfnd.records import DEFAULT_TASK, TEXT, WITHDRAWN
from graphfnd.store import nodes
from graphfnd.store.base import Session


def read(session: Session, stories: Sequence[str] | pl.Series | None = None, with_pending: bool = True) -> pl.DataFrame:
    stored = session.read("read/verdicts") if stories is None else session.read_each("read/verdicts-of", stories)
    if not with_pending or (pending := session.pending_verdicts()) is None:
        return stored
    wanted = pending if stories is None else pending.filter(pl.col("story").is_in(list(stories)))
    return pl.concat([stored, wanted])


def labels(
    session: Session, task: str, stories: Sequence[str] | pl.Series | None = None, as_of: float = math.inf
) -> pl.DataFrame:
    return standing(read(session, stories), task, as_of)


def standing(verdicts: pl.DataFrame, task: str = DEFAULT_TASK, as_of: float = math.inf) -> pl.DataFrame:
    """`story`, `label`, `by`, and `since` when the project has had it. A person's latest verdict stands over a
    data set's label; data sets that disagree leave the label null."""
    verdicts = verdicts.filter(pl.col("task") == task, pl.col("at").le(as_of).fill_null(True))
    agreed = pl.when(pl.col("label").n_unique() == 1).then(pl.col("label").first())
    since = pl.col("added_at").fill_null(0).min().alias("since")
    from_sets = verdicts.filter(pl.col("by").is_null()).group_by("story").agg(agreed, pl.first("by"), since)
    from_people = in_force(verdicts).unique("story", keep="last").select("story", "label", "by", since="at")
    return pl.concat([from_people, from_sets.join(from_people, on="story", how="anti")])


def in_force(verdicts: pl.DataFrame) -> pl.DataFrame:
    """Of one task's verdicts, those that people gave and have not taken back, oldest first."""
    by_people = verdicts.filter(pl.col("by").is_not_null()).sort("at", "key")
    kept: dict[tuple[str, str], list[int]] = {}
    for place, (story, person, label) in enumerate(by_people.select("story", "by", "label").iter_rows()):
        own = kept.setdefault((story, person), [])
        if label == WITHDRAWN:
            del own[-1:]
        else:
            own.append(place)
    return by_people[pl.Series([place for own in kept.values() for place in own], dtype=pl.UInt32).sort()]


def apply(session: Session, verdicts: pl.DataFrame, dropped: Sequence[str] = ()) -> None:
    """Add the verdicts that are new, remove those of their stories' with the keys `dropped`, and bring `News.label`
    up to date."""
    if verdicts["by"].count():  # A story may have joined another while a person was judging it.
        verdicts = verdicts.with_columns(pl.col("story").replace(_heirs(session, verdicts["story"].unique())))
    stories = verdicts["story"].unique()
    _make(session, stories)  # After the loss of the engine's file, a verdict comes back before its story does.
    stored = session.read_each("read/verdicts-of", stories)
    new = verdicts.unique("key").join(stored, on="key", how="anti")
    session.load("add-verdicts", new)
    session.write_each("write/drop-verdicts", dropped)
    _note(session, stories, pl.concat([stored.filter(~pl.col("key").is_in(dropped)), new]))


def move(session: Session, heirs: Mapping[str, str]) -> None:
    """Give each of these stories' verdicts to its heir."""
    judged = read(session, list(heirs), with_pending=False)["story"].unique()
    _make(session, judged.replace(heirs).unique())
    for story in judged:
        session.write("write/move-verdicts", story=story, heir=heirs[story])
    changed = session.read_each("read/story-keys", pl.Series([*heirs, *heirs.values()], dtype=TEXT).unique())["key"]
    _note(session, changed, read(session, changed, with_pending=False))


def _make(session: Session, stories: pl.Series) -> None:
    known = session.read_each("read/story-keys", stories)
    nodes.add_stories(session, stories.to_frame("key").join(known, on="key", how="anti"))


def _heirs(session: Session, stories: pl.Series) -> dict[str, str]:
    return dict(session.read_each("read/homes", stories).rows())


def _note(session: Session, stories: pl.Series, verdicts: pl.DataFrame) -> None:
    now = stories.to_frame("key").join(standing(verdicts).select("label", key="story"), on="key", how="left")
    noted = session.read_each("read/labels-of", stories)
    session.load("set-labels", now.join(noted, on=["key", "label"], how="anti", nulls_equal=True))
