"""What the rest of graphfnd may ask of a graph database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Literal

import polars as pl

from graphfnd.errors import StoreError
from graphfnd.records import conform, frame
from graphfnd.scratch import Part, Pile, pile
from graphfnd.store import queries

SCHEMA_VERSION = 3


class Session(ABC):
    """One turn at the database. Outside this package it is only passed to the functions here."""

    is_atomic = False  # whether all that it writes takes effect together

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

    def write_each(self, name: str, keys: Sequence[str] | pl.Series) -> None:
        """Run the statements of a file that takes `$keys`."""
        for start in range(0, len(keys), size := self.keys_per_query(name)):
            self.script(name, keys=list(keys[start : start + size]))

    def script(self, name: str, /, **parameters: Any) -> None:
        for statement in queries.statements(name):
            self.execute(statement, named_in(statement, parameters))

    def tombstones(self) -> set[str]:
        """What is kept of forgotten accounts and stories, to recognise them."""
        return set(self.read("read/forgotten")["key"])

    def bar(self, tombstones: Iterable[str]) -> None:
        """These outlive a restore, and the loss of the engine's file."""
        new = set(tombstones) - set(self.read("read/forgotten")["key"])
        self.load("add-forgotten", pl.DataFrame({"key": sorted(new)}, {"key": pl.String}))

    def state(self, name: Literal["restoring", "place"]) -> str | None:
        return next(iter(self.read("read/state")[name]), None)

    def revision(self) -> float:
        """When the last finished change to stories, users or engagements began. It only ever grows."""
        return float(next(iter(self.read("read/marker")["revision"]), None) or 0)

    def engagement_count(self) -> int:
        return self.read("read/engagement-count").item() or 0

    def pending_verdicts(self) -> pl.DataFrame | None:
        """People's verdicts that are safely kept but not yet in the graph."""
        return None


class Store(ABC):
    is_shared = False  # whether other machines may use it
    is_restoring = False

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def reading(self, unbounded: bool = False) -> AbstractContextManager[Session]:
        """A session that only reads. It creates nothing. `unbounded` is for work that cannot be foreseen, such as a
        user's own Cypher."""

    def reading_often(self) -> AbstractContextManager[None]:
        """Many short reads follow, which an engine may serve the faster for knowing it."""
        return nullcontext()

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
    def refilling(self, kind: str) -> AbstractContextManager[Session]:
        """An empty graph that takes this one's place, marked as an unfinished restore of this kind."""

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Be the one process that may open a graph whose restore is unfinished."""
        self.is_restoring = True
        try:
            with self.exclusive("restore"):
                yield
        finally:
            self.is_restoring = False

    def rewrite_journal(self, edit: Callable[[pl.DataFrame], pl.DataFrame]) -> None:  # noqa: B027
        """Change the copy of people's verdicts that an engine keeps outside its graph, if it keeps one."""

    def compact(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Leave no trace of deleted data in the engine's files."""

    def close(self) -> None:  # noqa: B027 (only a server has anything to close)
        """Let go of open connections."""

    def _version(self, session: Session, place: str) -> int | None:
        """None for an empty database. One that cannot be used as it stands is refused."""
        if (marker := session.read("read/marker")).is_empty():
            return None
        version = check_version(marker["version"].item(), place)
        if version > 1 and not self.is_restoring and session.state("restoring"):
            raise StoreError(f"{place} is being restored, or its restore was cut short. If so, run `restore` again.")
        return version


def named_in(statement: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if f"${name}" in statement}


def check_version(found: int, place: str, latest: int = SCHEMA_VERSION) -> int:
    if found > latest:
        raise StoreError(
            f"{place} was written by a newer graphfnd (format {found}; this one reads {latest}). Upgrade graphfnd."
        )
    return found
