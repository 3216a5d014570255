"""Progress and notes for long work, on stderr."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

log = logging.getLogger("graphfnd")

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Within this thread, progress goes to `listener` instead."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], what: str, unit: str = "it", total: int | None = None) -> Iterable[T]:
    """Show a bar once the work has taken a few seconds; in a log file, a rare line."""
    if listener := _listener.get():
        return _reported(items, what, len(items) if isinstance(items, Sized) else total, listener)
    live = sys.stderr.isatty()
    return tqdm(
        items,
        desc=what,
        unit=f" {unit}",
        total=total,
        leave=False,
        delay=1 if live else 15,
        mininterval=0.2 if live else 15,
        maxinterval=30,
    )


def _reported(items: Iterable[T], what: str, total: int | None, listener: Callable[[str], None]) -> Iterator[T]:
    for number, item in enumerate(items, 1):
        listener(f"{what}: {number} of {total}" if total else what)
        yield item
