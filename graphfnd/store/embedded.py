"""The embedded engine, ladybug, with guards for its known faults.

The file is opened for each session under a lock of our own, because the engine lets a second
process read in the middle of a write, and because its handles do not survive a fork.
"""

import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import ladybug
import polars as pl
import psutil

from graphfnd.errors import BusyError, InputError, StoreError, first_line
from graphfnd.files import replacing
from graphfnd.progress import log, track
from graphfnd.scratch import Part, pile
from graphfnd.store import guard, migration, queries, recovery, tables, verdicts
from graphfnd.store.base import SCHEMA_VERSION, Session, Store, check_version
from graphfnd.store.journal import Journal

_SILENT_WAIT = 3  # seconds
_CAUSES = {
    "No space": "The disk is full. Free some space and run it again.",
    "buffer pool is full": "This needs over half of the machine's memory. Use a larger machine, or Neo4j.",
}
_LARGE_LOAD = 16 << 20  # bytes
# What COPY takes of the buffer pool, with room to spare.
_POOL_BYTES_PER_ROW, _POOL_BYTES_PER_BYTE = 250, 2


class EmbeddedSession(Session):
    def __init__(self, connection: ladybug.Connection, journal: Journal) -> None:
        self._connection = connection
        self._journal = journal

    def fetch(self, query: queries.Query, parameters: Mapping[str, Any]) -> pl.DataFrame:
        # A node's id is a number in Neo4j, and here a table and an offset.
        return self._rows(re.sub(r"\bid\(\w+\)", r"offset(\g<0>)", query.text), parameters)

    def keys_per_query(self, name: str) -> int:
        return 5_000 if name == "read/shares" else 2_000_000

    def fetch_untrusted(self, text: str, parameters: Mapping[str, Any], seconds: float) -> pl.DataFrame:
        guard.check(text, parameters)
        if guard.sorts_midway(text):
            # The optimiser drops a sort that an aggregate follows, and LIMIT then keeps the wrong rows.
            self.execute("CALL enable_plan_optimizer=false", {})
        self._connection.set_query_timeout(max(1, round(seconds * 1000)))
        try:
            return guard.plain(self._rows(text, parameters))
        except RuntimeError as error:
            if "Interrupted" in str(error):
                raise guard.too_slow(seconds) from None
            raise InputError(f"The query failed: {first_line(error)}") from None

    def execute(self, text: str, parameters: Mapping[str, Any]) -> None:
        self._connection.execute(text, dict(parameters))

    def load(self, name: str, rows: pl.DataFrame) -> None:
        if rows.height:
            self.write(f"write/ladybug/{name}", rows=rows.to_arrow())

    def load_parts(self, name: str, parts: Sequence[Part]) -> None:
        """A COPY rewrites most of what an edge table already holds, so each takes as much as fits in memory."""
        pool, groups = _memory_limits()["buffer_pool_size"], list[list[str]]()
        room = 0
        for part in parts:
            cost = _POOL_BYTES_PER_ROW * part.rows + _POOL_BYTES_PER_BYTE * part.size
            if cost > room:
                groups.append([])
                room = pool
            groups[-1].append(part.file.as_posix().replace("'", "\\'"))
            room -= cost
        for files in groups:
            # The engine takes no file name as a parameter.
            listed = ", ".join(f"'{file}'" for file in files)
            self.execute(queries.load(f"write/ladybug/{name}").text.replace("$rows", f"[{listed}]"), {})

    def pending_verdicts(self) -> pl.DataFrame | None:
        last = self._journal.last_key()
        if last is None or self.read_each("read/verdict-keys", [last]).height:
            return None
        entries = self._journal.read()
        return entries.join(self.read_each("read/verdict-keys", entries["key"]), on="key", how="anti")

    def _rows(self, text: str, parameters: Mapping[str, Any]) -> pl.DataFrame:
        # Not `query_as_arrow`: it is faster, but turns nulls into other values.
        result = self._connection.execute(text, dict(parameters))
        assert isinstance(result, ladybug.QueryResult)
        with result:
            return pl.DataFrame(result.get_as_arrow(200_000))


class EmbeddedStore(Store):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / "graph.lbug"
        self._journal = Journal(folder / "verdicts.jsonl")

    def exists(self) -> bool:
        return self._file.exists() or self._journal.last_key() is not None

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if not self.exists():
            with self._open(":memory:") as session:
                _create_schema(session)
                yield session
            return
        may_catch_up = True
        while True:
            with self._turn("read"):
                needs_repair = not self._file.exists() or bool(recovery.leftovers(self._file))
                if not needs_repair:
                    with self._open(self._file, read_only=True) as session:
                        needs_repair = self._is_outdated(session)
                        if not (needs_repair or (may_catch_up and session.pending_verdicts() is not None)):
                            yield session
                            return
            may_catch_up = False
            # New verdicts move into the graph only if nobody else is in it; until then, reads add them.
            with suppress(BusyError), self._writing(wait=needs_repair):
                pass

    @contextmanager
    def writing(self, size: int = 0) -> Iterator[Session]:
        if size < _LARGE_LOAD:
            with self._writing() as session, _transaction(session):
                yield session
            return
        # In a transaction COPY writes everything twice, the second time on one core. A draft is as safe.
        with self._turn("write"):
            self._make_whole()
            with self._replacement(keeping=True) as session:
                self._bring_up_to_date(session)
                yield session

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        lock = filelock.FileLock(self._lock_file(name))
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise BusyError(f"{name} is already running. Wait for it to end.") from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def presence(self, name: str) -> Iterator[None]:
        with filelock.FileLock(file := self._lock_file(f"present-{name}")):
            yield
        file.unlink(missing_ok=True)

    def is_present(self, name: str) -> bool:
        try:
            # It outwaits another look like this one.
            with filelock.FileLock(file := self._lock_file(f"present-{name}"), timeout=0.05):
                pass
        except filelock.Timeout:
            return True
        file.unlink(missing_ok=True)
        return False

    def add_verdicts(self, verdicts: pl.DataFrame) -> None:
        # The next session moves them into the graph, so a reviewer never waits for a long reader.
        with filelock.FileLock(self._lock_file("verdicts")):
            self._journal.append(verdicts)

    def steady(self) -> AbstractContextManager[Session]:
        return self.reading()

    def clear(self) -> None:
        with self._turn("write"):
            self._file.unlink(missing_ok=True)
            self._journal.path.unlink(missing_ok=True)

    def compact(self) -> None:
        """The engine leaves deleted values in its pages, so the graph is copied into a new file."""
        with self._turn("write"):
            self._make_whole()
            with self._replacement() as new:
                tables.load(new, self._dumped())

    def _dumped(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """By way of files, so that the old graph has given up its memory before the new one needs it."""
        with pile() as disk:
            with self._open(self._file, read_only=True) as session:
                dumped = track(tables.dump(session), "Rewriting the graph", "tables")
                parts = [(table, disk.add(rows)) for table, rows in dumped]
            yield from ((table, part.read()) for table, part in parts)

    @contextmanager
    def _replacement(self, keeping: bool = False) -> Iterator[Session]:
        """A new graph, empty unless `keeping`, that takes the file's place once it is whole."""
        with replacing(self._file) as draft:
            if keeping:
                shutil.copy(self._file, draft)
            with self._open(draft) as session:
                if not keeping:
                    _create_schema(session)
                yield session
                session.execute("CHECKPOINT", {})

    @contextmanager
    def _writing(self, wait: bool = True) -> Iterator[Session]:
        with self._turn("write", wait):
            self._make_whole()
            with self._open(self._file) as session:
                self._bring_up_to_date(session)
                yield session

    def _bring_up_to_date(self, session: Session) -> None:
        if self._is_outdated(session):
            with _transaction(session):
                session.script("migrations/ladybug-2")
                migration.from_format_1(session)
        if (pending := session.pending_verdicts()) is not None:
            with _transaction(session):
                verdicts.apply(session, pending)

    @contextmanager
    def _turn(self, mode: str, wait: bool = True) -> Iterator[None]:
        with closing(filelock.ReadWriteLock(self._lock_file("graph"), is_singleton=False)) as lock:
            acquire = lock.acquire_read if mode == "read" else lock.acquire_write
            try:
                acquire(timeout=_SILENT_WAIT if wait else 0)
            except filelock.Timeout:
                if not wait:
                    raise BusyError("The project is in use.") from None
                log.info("Waiting for another graphfnd process to finish with the graph.")
                acquire()
            yield

    @contextmanager
    def _open(self, path: Path | str, read_only: bool = False) -> Iterator[EmbeddedSession]:
        try:
            database = ladybug.Database(path, read_only=read_only, **_memory_limits())
        except RuntimeError as error:
            raise StoreError(
                f"Cannot open {self._file}: {first_line(error)} If it is damaged, move it away, then restore "
                "a backup or ingest again; people's verdicts are kept in verdicts.jsonl."
            ) from None
        with database, ladybug.Connection(database) as connection:
            try:
                yield EmbeddedSession(connection, self._journal)
            except RuntimeError as error:
                cause = next((cause for sign, cause in _CAUSES.items() if sign in str(error)), first_line(error))
                raise StoreError(f"The graph in {self._folder} failed. {cause}") from error

    def _make_whole(self) -> None:
        for abandoned in self._folder.glob(f".*-{self._file.name}*"):
            abandoned.unlink()
        if not recovery.recover(self._file, **_memory_limits()):
            raise StoreError(f"Cannot finish an interrupted write to {self._file}. Free some space and try again.")
        if not self._file.exists():
            with self._replacement():
                pass

    def _is_outdated(self, session: Session) -> bool:
        return check_version(session.read("read/marker")["version"].item(), str(self._file)) < SCHEMA_VERSION

    def _lock_file(self, name: str) -> Path:
        (self._folder / "locks").mkdir(parents=True, exist_ok=True)
        return self._folder / "locks" / f"{name}.lock"


@contextmanager
def _transaction(session: Session) -> Iterator[None]:
    # On an error the connection is closed, which rolls back.
    session.execute("BEGIN TRANSACTION", {})
    yield
    session.execute("COMMIT", {})
    session.execute("CHECKPOINT", {})  # Closing would do it too, but would hide a failure.


def _create_schema(session: Session) -> None:
    session.script("schema/ladybug")
    session.write("write/marker", version=SCHEMA_VERSION)


def _memory_limits() -> dict[str, Any]:
    """The engine reserves 8 TB of addresses and 80% of the memory unless told otherwise."""
    addresses, pool = 1 << 40, psutil.virtual_memory().total // 2
    if sys.platform == "linux" and (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        addresses = 1 << (limit // 4).bit_length() - 1
        pool = min(pool, addresses)
    return {"max_db_size": addresses, "buffer_pool_size": pool}
