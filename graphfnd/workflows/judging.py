"""Verdicts of people who work side by side: nobody overrules a colleague unseen."""

import threading

import polars as pl

from graphfnd.ingest.verdict_file import judgement
from graphfnd.records import WITHDRAWN
from graphfnd.results import Row
from graphfnd.store import questions, verdicts
from graphfnd.workflows import labelling
from graphfnd.workflows.labelling import NO_REMARKS, Remarks
from graphfnd.workspace import Workspace

_one_at_a_time = threading.Lock()


def judge(space: Workspace, key: str, word: str, remarks: Remarks, by: str, overrules: str = "") -> Row | None:
    """Record the verdict, unless another person's stands and says otherwise. That one is then returned, and its
    `key` as `overrules` says that it has been seen."""
    label = judgement(space.settings.ratings, word, *remarks).label
    with _one_at_a_time:
        for theirs in _in_force(space, key).tail(1).filter(pl.col("by") != by, pl.col("label") != label).to_dicts():
            if label != WITHDRAWN and theirs["key"] != overrules:
                return theirs
        _label(space, key, word, remarks, by)
    return None


def take_back(space: Workspace, key: str, by: str) -> None:
    """All of this person's verdicts on the story."""
    with _one_at_a_time:
        for _ in _in_force(space, key).filter(by=by)["key"]:
            _label(space, key, "undo", NO_REMARKS, by)


def own(space: Workspace, key: str, by: str | None) -> Row | None:
    """This person's latest verdict on the story, whether or not it is the one that stands."""
    return next(iter(_in_force(space, key).filter(pl.col("by") == (by or "")).tail(1).to_dicts()), None)


def _label(space: Workspace, key: str, word: str, remarks: Remarks, by: str) -> None:
    namespace, _, id = key.partition(":")
    labelling.label(space, id, word, remarks, by, namespace, None, "")


def _in_force(space: Workspace, key: str) -> pl.DataFrame:
    namespace, _, id = key.partition(":")
    with space.viewing() as (session, viewpoint):
        given = verdicts.read(session, [questions.resolve(session, "story", id, namespace)])
    return verdicts.in_force(given.filter(task=viewpoint.task))
