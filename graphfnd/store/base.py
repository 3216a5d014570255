"""What the rest of graphfnd may ask of a graph database."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import polars as pl

from graphfnd.errors import StoreError
from graphfnd.records import conform, frame
from graphfnd.scratch import Part, Pile, pile
from graphfnd.store import queries

SCHEMA_VERSION = 2


class Session(ABC):
    """One turn at the database. Outside this package it is only passed to the functions here."""

    @abstractmethod
    def fetch(self, query: queries.Query, parameters: Mapping[str, Any]) -> pl.DataFrame:
        """The rows of one of our own queries."""

    @abstractmethod
    def fetch_untrusted(self, text: str, parameters: Mapping[str, Any], seconds: float) -> pl.DataFrame:
        """The rows of a user's query, which must not write and must end within `seconds`."""

    @abstractmethod
    def execute(self, text: str, parameters: Mapping[str, Any]) -> None: ...

    @abstractmethod
    def load(self, name: str, rows: pl.DataFrame) -> None:
        """Pass `rows` to this engine's bulk statement cypher/write/ENGINE/NAME."""

    def load_parts(self, name: str, parts: Sequence[Part]) -> None:
        for part in parts:
            self.load(name, part.read())

    @contextmanager
    def gathering(self, name: str) -> Iterator[Pile]:
        """Like `load`, for rows that come in several frames. They wait on disk until the block ends."""
        with pile() as waiting:
            yield waiting
            self.load_parts(name, [part for part in waiting.parts if part.rows])

    def read(self, name: str, /, **parameters: Any) -> pl.DataFrame:
        query = queries.load(name)
        return conform(self.fetch(query, parameters), query.columns)

    def read_each(self, name: str, keys: Sequence[str] | pl.Series) -> pl.DataFrame:
        """Run a query that takes `$keys`."""
        keys = keys.to_list() if isinstance(keys, pl.Series) else list(keys)
        size = self.keys_per_query(name)
        pages = [self.read(name, keys=keys[start : start + size]) for start in range(0, len(keys), size)]
        return pl.concat([frame(queries.load(name).columns), *pages])

    @abstractmethod
    def keys_per_query(self, name: str) -> int: ...

    def write(self, name: str, /, **parameters: Any) -> None:
        self.execute(queries.load(name).text, parameters)

    def script(self, name: str) -> None:
        for statement in queries.statements(name):
            self.execute(statement, {})

    def revision(self) -> float:
        """When the last finished change to stories, users or engagements began. It only ever grows."""
        return float(next(iter(self.read("read/marker")["revision"]), None) or 0)

    def pending_verdicts(self) -> pl.DataFrame | None:
        """People's verdicts that are safely kept but not yet in the graph."""
        return None


class Store(ABC):
    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def reading(self) -> AbstractContextManager[Session]:
        """A session that only reads. It creates nothing."""

    @abstractmethod
    def writing(self, size: int = 0) -> AbstractContextManager[Session]:
        """The one session that may write; others wait their turn. `size` is about how many bytes it will load."""

    @abstractmethod
    def exclusive(self, name: str) -> AbstractContextManager[None]:
        """Hold `name` against all other processes, or raise BusyError. A dead holder lets go."""

    @abstractmethod
    def presence(self, name: str) -> AbstractContextManager[None]:
        """Be present under this new name, for as long as the block and the process last."""

    @abstractmethod
    def is_present(self, name: str) -> bool: ...

    @abstractmethod
    def add_verdicts(self, verdicts: pl.DataFrame) -> None:
        """Record people's verdicts. They are durable once this returns."""

    @abstractmethod
    def steady(self) -> AbstractContextManager[Session]:
        """A reading session during which no ingest changes the graph."""

    @abstractmethod
    def clear(self) -> None:
        """Delete everything, verdicts included."""

    def compact(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Leave no trace of deleted data in the engine's files."""

    def close(self) -> None:  # noqa: B027 (only a server has anything to close)
        """Let go of open connections."""


def check_version(found: int, place: str, latest: int = SCHEMA_VERSION) -> int:
    if found > latest:
        raise StoreError(
            f"{place} was written by a newer graphfnd (format {found}; this one reads {latest}). Upgrade graphfnd."
        )
    return found
