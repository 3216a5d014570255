"""The errors a user can act on. Each message gives the cause and the fix in one line."""

from collections.abc import Collection, Mapping
from pathlib import Path


class GraphfndError(Exception):
    """Root of every expected failure."""


class InputError(GraphfndError):
    """A file, option or query is not usable as given."""


class NotFoundError(InputError):
    """A story, user, domain, model or query does not exist."""


class UnusableFilesError(InputError):
    """Nothing was loaded, because of these files."""

    def __init__(self, reasons: Mapping[Path, str]) -> None:
        super().__init__(next(iter(reasons.values())))
        self.reasons = reasons


class StoreError(GraphfndError):
    """The graph database cannot be reached, opened or written."""


class GraphMemoryError(StoreError):
    """The embedded engine needs more memory than it was given."""


class BusyError(GraphfndError):
    """Another process holds what this one needs."""


class ModelError(GraphfndError):
    """A model cannot be trained, loaded or applied."""


def require_known(what: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not among the known ones, and list those."""
    if name not in known:
        listed = ", ".join(sorted(known)[:30]) + (", ..." if len(known) > 30 else "")
        advice = f"Choose from: {listed}." if known else "There are none yet."
        raise NotFoundError(f"There is no {what} {name!r}. {advice}")


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
