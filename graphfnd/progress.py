"""Progress and notes for long work, on stderr."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

log = logging.getLogger("graphfnd")


def track(items: Iterable[T], what: str, unit: str = "it", total: int | None = None) -> Iterable[T]:
    """Show a bar once the work has taken a few seconds; in a log file, a rare line."""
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
