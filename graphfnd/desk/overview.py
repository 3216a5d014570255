"""The whole-graph queries behind the Users page. They take seconds, so they run in the background
and their rows are kept."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

import polars as pl

from graphfnd.workflows import asking
from graphfnd.workspace import Workspace

_QUERIES = ("common-users", "domain-overlap", "fake-share-transfer", "top-spreaders", "coordinated-sharing")
_PATIENCE = 0.15
# New verdicts change the fake shares, but not enough to ask again after each one.
_FRESH_SECONDS = 600


class Overview:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._asked: tuple[float, int] | None = None
        self._answer: Future[dict[str, pl.DataFrame]] = Future()

    def tables(self) -> dict[str, pl.DataFrame] | None:
        """None while they are being worked out."""
        with self._space.store.reading() as session:
            now = session.revision(), int(time.time() // _FRESH_SECONDS)
        with self._lock:
            if self._asked is None or (self._asked != now and self._answer.done()):
                self._asked, self._answer = now, self._worker.submit(self._ask)
            answer = self._answer
        return answer.result() if wait([answer], _PATIENCE).done else None

    def _ask(self) -> dict[str, pl.DataFrame]:
        return {name: asking.query(self._space, name) for name in _QUERIES}
