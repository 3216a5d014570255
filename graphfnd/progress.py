"""Progress and notes for long work, on stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

log = logging.getLogger("graphfnd")

_SECONDS_BETWEEN_LINES = 15
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Within this thread, progress goes to `listener` instead."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], what: str, unit: str, total: int | None = None) -> Iterable[T]:
    """A bar on a terminal once the work has taken a second; elsewhere, a line now and then."""
    total = len(items) if isinstance(items, Sized) else total
    if listener := _listener.get():
        return _reported(items, what, unit, total, listener, every=0)
    if sys.stderr.isatty():
        return tqdm(items, desc=what, unit=f" {unit}", total=total, leave=False, delay=1)
    return _reported(items, what, unit, total, log.info, _SECONDS_BETWEEN_LINES)


def _reported(
    items: Iterable[T], what: str, unit: str, total: int | None, listener: Callable[[str], None], every: float
) -> Iterator[T]:
    due = time.monotonic() + every
    for number, item in enumerate(items, 1):
        if time.monotonic() >= due:
            listener(f"{what}: {number:,}{f' of {total:,}' if total else ''} {unit}")
            due = time.monotonic() + every
        yield item
