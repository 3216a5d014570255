"""What a merge did, or would do."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Conflict(NamedTuple):
    story: str
    field: str
    outcome: str


class Correction(NamedTuple):
    story: str
    field: str
    old: str
    new: str


@dataclass
class Outcome:
    """Counts are by table: news, users, engagements, follows, labels."""

    added: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    conflicts: list[Conflict] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    barred_users: set[str] = field(default_factory=set)  # the keys that were left out as forgotten
    barred_stories: set[str] = field(default_factory=set)

    def count(self, table: str, given: int, added: int, updated: int = 0) -> None:
        self.added[table] += added
        self.updated[table] += updated
        self.skipped[table] += given - added - updated

    def absorb(self, other: "Outcome", *tables: str) -> None:
        for own, counts in ((self.added, other.added), (self.updated, other.updated), (self.skipped, other.skipped)):
            own.update({table: counts[table] for table in tables})
        self.barred_users |= other.barred_users
