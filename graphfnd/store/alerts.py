"""What has become of each alert. An `Alert` node is one event: its key is the alert's own once that is delivered,
and `KEY EVENT TIME` for any other."""

import time
from collections import defaultdict
from collections.abc import Collection
from typing import Literal

import polars as pl

from graphfnd.store.base import Store

# `paused` is of a receiver, and its time is when the pause ends.
Event = Literal["owed", "failed", "refused", "paused", "delivered"]


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._times: dict[tuple[str, str], list[float]] = defaultdict(list)
        with store.reading() as session:
            for entry in session.read("read/alerts")["key"]:
                key, event, at = entry.split() if " " in entry else (entry, "delivered", 0)
                self._times[key, event].append(float(at))

    def times(self, key: str, event: Event) -> list[float]:
        return self._times.get((key, event), [])

    def add(self, keys: Collection[str], event: Event, at: float | None = None) -> None:
        """Durable once this returns."""
        if not keys:
            return
        at = at or time.time()
        entries = [key if event == "delivered" else f"{key} {event} {at}" for key in keys]
        with self._store.writing() as session:
            session.load("add-alerts", pl.DataFrame({"key": entries}))
        for key in keys:
            self._times[key, event].append(at)
