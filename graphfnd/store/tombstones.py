"""What is kept of a forgotten account or story: a hash, to recognise it when it comes again."""

import hashlib
from collections.abc import Iterable


def tombstone(what: str, key: str) -> str:
    return hashlib.sha256((key if what == "user" else f"{what}\n{key}").encode()).hexdigest()


def barred(what: str, keys: Iterable[str], tombstones: set[str]) -> list[str]:
    """Which of these users or stories have been forgotten."""
    return [key for key in keys if tombstone(what, key) in tombstones] if tombstones else []
