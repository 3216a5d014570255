"""Handing out the selector's stories one at a time, so that no two people get the same claim."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import filelock
import msgspec
import polars as pl

from graphfnd.files import write_text
from graphfnd.records import CLAIM
from graphfnd.settings import INDEXES
from graphfnd.workflows import selecting
from graphfnd.workspace import Workspace

_BATCH = 20
_MARK_SECONDS = 1800
_FORMAT_VERSION = 1


class _Mark(msgspec.Struct):
    """A story that a reviewer holds or has skipped, in the domain that they chose."""

    reviewer: str
    domain: str | None
    key: str
    until: float
    is_skip: bool = False


class Queue:
    """A reviewer holds one story in each domain. It stays theirs, whatever the model, until it is judged or skipped,
    or has been left so long that someone else took it. A skipped story returns after a while, or when no other is
    left."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._batches: dict[tuple[str | None, str], list[str]] = {}  # by domain and model

    def next_for(self, reviewer: str, domain: str | None) -> str | None:
        """The key of the story that this reviewer should judge now."""
        with self._marks() as marks:
            own = [mark for mark in marks if (mark.reviewer, mark.domain) == (reviewer, domain)]
            live = [mark for mark in marks if mark.until > time.time()]
            held = [mark.key for mark in live if not mark.is_skip and mark not in own]
            skipped = [mark.key for mark in live if mark.is_skip and mark.reviewer == reviewer]
            place = domain, model.name if (model := self._space.models.current()) else ""
            before = [mark.key for mark in own if not mark.is_skip]
            key = self._first_free([*before, *self._batches.get(place, [])], [*held, *skipped])
            if key is None:
                chosen = selecting.select(self._space, domain, selecting.Ask(_BATCH), leave_out=[*held, *skipped])
                self._batches[place] = chosen["key"].to_list()
                key = self._first_free([*chosen["key"], *(mark.key for mark in own if mark.is_skip)], held)
            marks[:] = live
            if key is not None:
                _hold(marks, reviewer, domain, key)
            return key

    def skip(self, reviewer: str, domain: str | None, key: str) -> None:
        with self._marks() as marks:
            marks[:] = [mark for mark in marks if (mark.reviewer, mark.key) != (reviewer, key)]
            marks.append(_Mark(reviewer, domain, key, time.time() + _MARK_SECONDS, is_skip=True))

    def hand_back(self, reviewer: str, domain: str | None, key: str) -> None:
        """After an undo, the story is this reviewer's again."""
        with self._marks() as marks:
            _hold(marks, reviewer, domain, key)

    def _first_free(self, keys: list[str], barred: list[str]) -> str | None:
        waiting = selecting.worth_asking(self._space, list({*keys, *barred}))
        free = set(waiting.filter(~pl.col("key").is_in(barred).any().over(CLAIM))["key"])
        return next((key for key in keys if key in free), None)

    @contextmanager
    def _marks(self) -> Iterator[list[_Mark]]:
        """On disk, to outlast a restart, and among the indexes, which `forget` removes."""
        file = self._space.folder / INDEXES / f"teaching-{_FORMAT_VERSION}.json"
        with filelock.FileLock(self._space.folder / "locks/teaching.lock"):
            marks = []
            with suppress(FileNotFoundError, msgspec.DecodeError):
                marks = msgspec.json.decode(file.read_bytes(), type=list[_Mark])
            yield marks
            write_text(file, msgspec.json.encode(marks).decode())


def _hold(marks: list[_Mark], reviewer: str, domain: str | None, key: str) -> None:
    def gives_way(mark: _Mark) -> bool:
        return mark.reviewer == reviewer and (mark.key == key or (mark.domain == domain and not mark.is_skip))

    marks[:] = [
        *(mark for mark in marks if not gives_way(mark)),
        _Mark(reviewer, domain, key, time.time() + _MARK_SECONDS),
    ]
