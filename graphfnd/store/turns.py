"""Waiting for the embedded engine's lock without holding up those who could go ahead."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import filelock

from graphfnd.progress import log

_SILENT_WAIT = 3  # seconds
_TRY_SECONDS, _PAUSE_SECONDS = 0.1, 0.25
# Now and then it tries for longer, or readers whose turns overlap would keep a writer out for ever.
_LONG_TRY_SECONDS, _TRIES_BETWEEN_LONG = 1.5, 30


def wait_for_turn(acquire: Callable[..., object], is_writer: bool) -> None:
    """While a writer waits, no new reader gets in. Behind one slow query that would stop every page and verdict, so a
    writer steps aside between short tries."""
    tell_at = time.monotonic() + _SILENT_WAIT
    for tries in count(1):
        with suppress(filelock.Timeout):
            acquire(timeout=_TRY_SECONDS if tries % _TRIES_BETWEEN_LONG else _LONG_TRY_SECONDS)
            return
        if time.monotonic() > tell_at:
            log.info("Waiting for another graphfnd process to finish with the graph.")
            tell_at = float("inf")
        time.sleep(_PAUSE_SECONDS * is_writer)
