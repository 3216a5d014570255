"""The embedded engine's file, left open between reads. Opening it costs more than most of them."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ladybug

# A longer read has filled the buffer pool, and gains nothing that it would notice.
_SHORT_SECONDS = 1


class Spare:
    def __init__(self, file: Path) -> None:
        self._file, self._stamp = file, file.parent / "locks/graph.stamp"
        self._guard, self._wishes = threading.Lock(), 0
        self._kept: tuple[object, ladybug.Database] | None = None

    @contextmanager
    def wanted(self) -> Iterator[None]:
        """Only meanwhile: a handle would hang after a fork, and would keep an erased file on the disk."""
        with self._guard:
            self._wishes += 1
        try:
            yield
        finally:
            with self._guard:
                self._wishes -= 1
            self._keep(self._take())

    @contextmanager
    def lent(self, open_anew: Callable[[], ladybug.Database]) -> Iterator[ladybug.Database]:
        """During a turn to read."""
        edition, began, kept = self._edition(), time.monotonic(), self._take()
        if kept and kept[0] != edition:
            kept[1].close()
        database, is_worth_keeping = kept[1] if kept and kept[0] == edition else open_anew(), False
        try:
            yield database
            # Windows lets nobody replace an open file.
            is_worth_keeping = time.monotonic() - began < _SHORT_SECONDS and os.name == "posix"
        finally:
            if is_worth_keeping:
                self._keep((edition, database))
            else:
                database.close()

    def outdate(self) -> None:
        """At the start of a turn to write, for every process. A file's own time can be too coarse to tell."""
        if kept := self._take():
            kept[1].close()
        self._stamp.write_bytes(os.urandom(16))

    def _edition(self) -> object:
        status, stamp = self._file.stat(), b""
        with suppress(FileNotFoundError):
            stamp = self._stamp.read_bytes()
        return stamp, status.st_ino, status.st_mtime_ns

    def _take(self) -> tuple[object, ladybug.Database] | None:
        with self._guard:
            kept, self._kept = self._kept, None
        return kept

    def _keep(self, offered: tuple[object, ladybug.Database] | None) -> None:
        with self._guard:
            if self._wishes and self._kept is None:
                self._kept, offered = offered, None
        if offered:
            offered[1].close()
