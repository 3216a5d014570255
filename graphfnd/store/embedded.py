"""The embedded engine's file: opening, locking and replacing it.

Each session takes a lock of our own, because the engine lets a second process read in the middle of a write.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import filelock
import ladybug
import polars as pl

from graphfnd.errors import BusyError, GraphMemoryError, StoreError, first_line
from graphfnd.files import replacing
from graphfnd.progress import track
from graphfnd.scratch import pile, scratch_folder
from graphfnd.store import migration, recent, recovery, tables, verdicts
from graphfnd.store.base import SCHEMA_VERSION, Session, Store
from graphfnd.store.embedded_session import EmbeddedSession
from graphfnd.store.journal import Journal
from graphfnd.store.memory import memory_limits
from graphfnd.store.spare import Spare
from graphfnd.store.turns import wait_for_turn

_CAUSES = {
    "No space": (StoreError, "The disk is full. Free some space and run it again."),
    "buffer pool is full": (
        GraphMemoryError,
        "It needs more memory. Raise graph_memory_gb in graphfnd.toml, or use Neo4j.",
    ),
}
_LARGE_LOAD = 16 << 20  # bytes


class EmbeddedStore(Store):
    def __init__(self, folder: Path, memory_gb: float | None = None) -> None:
        self._folder, self._memory_gb = folder, memory_gb
        self._file = folder / "graph.lbug"
        self._journal, self._spare = Journal(folder), Spare(self._file)
        self._present: set[str] = set()

    def exists(self) -> bool:
        return self._file.exists() or self._journal.last_key() is not None

    @contextmanager
    def reading(self, unbounded: bool = False) -> Iterator[Session]:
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
                    load = None if unbounded else 0
                    with self._open(self._file, read_only=True, load=load, may_reuse=not unbounded) as session:
                        needs_repair = self._is_outdated(session) or (unbounded and recent.exists(session))
                        if not (needs_repair or (may_catch_up and session.pending_verdicts() is not None)):
                            yield session
                            return
            may_catch_up = False
            if self._is_read_only:
                if needs_repair:
                    with self._copy() as copy, copy.reading(unbounded) as session:
                        yield session
                    return
                continue
            # New verdicts move into the graph only if nobody else is in it; until then, reads add them.
            with suppress(BusyError), self._writing(wait=needs_repair) as session:
                if unbounded and recent.exists(session):
                    with _transaction(session):
                        recent.settle(session)

    def reading_often(self) -> AbstractContextManager[None]:
        return self._spare.wanted()

    @contextmanager
    def writing(self, size: int = 0) -> Iterator[Session]:
        if size < _LARGE_LOAD:
            with self._writing() as session, _transaction(session):
                yield session
            return
        # In a transaction COPY writes everything twice, the second time on one core. A draft is as safe.
        with self._turn("write"):
            self._make_whole()
            with self._replacement(keeping=True, load=size) as session:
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
            self._present.add(name)
            try:
                yield
            finally:
                self._present.remove(name)
        file.unlink(missing_ok=True)

    def is_present(self, name: str) -> bool:
        if name in self._present:  # A look at its lock would have to time out.
            return True
        if self._is_read_only:
            return (self._folder / f"locks/present-{name}.lock").exists()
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

    @contextmanager
    def refilling(self, kind: str) -> Iterator[Session]:
        with self._turn("write"):
            self._clear_up()
            with self._replacement(load=None) as session:
                session.write("write/restoring", kind=kind)
                yield session

    def rewrite_journal(self, edit: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
        with filelock.FileLock(self._lock_file("verdicts")):
            self._journal.rewrite(edit(self._journal.read()))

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
    def _replacement(self, keeping: bool = False, load: int | None = 0) -> Iterator[Session]:
        """A new graph, empty unless `keeping`, that takes the file's place once it is whole."""
        with replacing(self._file) as draft:
            if keeping:
                shutil.copy(self._file, draft)
            with self._open(draft, load=load) as session:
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
        if (version := self._version(session, str(self._file)) or SCHEMA_VERSION) < SCHEMA_VERSION:
            with _transaction(session):
                for later in range(version + 1, SCHEMA_VERSION + 1):
                    session.script(f"migrations/ladybug-{later}")
                migration.upgrade(session, version)
        if not self.is_restoring and (pending := session.pending_verdicts()) is not None:
            with _transaction(session):
                verdicts.apply(session, pending)

    @contextmanager
    def _turn(self, mode: str, wait: bool = True) -> Iterator[None]:
        if self._is_read_only and mode == "read":
            with _looking_on(self._folder / "locks/graph.lock"):
                yield
            return
        with closing(filelock.ReadWriteLock(self._lock_file("graph"), is_singleton=False)) as lock:
            acquire = lock.acquire_read if mode == "read" else lock.acquire_write
            try:
                acquire(timeout=0)
            except filelock.Timeout:
                if not wait:
                    raise BusyError("The project is in use.") from None
                wait_for_turn(acquire, is_writer=mode != "read")
            if mode == "write":
                self._spare.outdate()
            yield

    @contextmanager
    def _open(
        self, path: Path | str, read_only: bool = False, load: int | None = 0, may_reuse: bool = False
    ) -> Iterator[EmbeddedSession]:
        """`load` is about how many bytes will be added; None where the work may be of any size. With
        `may_reuse`, the handle may come from the last read and go to the next."""
        stored = self._file.stat().st_size if self._file.exists() else 0
        limits = memory_limits(self._memory_gb, None if load is None else stored + load)

        def open_anew() -> ladybug.Database:
            try:
                return ladybug.Database(path, read_only=read_only, **limits)
            except RuntimeError as error:
                raise StoreError(
                    f"Cannot open {self._file}: {first_line(error)} If it is damaged, move it away, then restore "
                    "a backup or ingest again; people's verdicts are kept in verdicts.jsonl."
                ) from None

        opened = self._spare.lent(open_anew) if may_reuse else open_anew()
        with opened as database, ladybug.Connection(database) as connection:
            try:
                yield EmbeddedSession(connection, self._journal, limits["buffer_pool_size"])
            except RuntimeError as error:
                known = (found for sign, found in _CAUSES.items() if sign in str(error))
                kind, cause = next(known, (StoreError, first_line(error)))
                raise kind(f"The graph in {self._folder} failed. {cause}") from error

    def _clear_up(self) -> None:
        for abandoned in self._folder.glob(f".*-{self._file.name}*"):
            abandoned.unlink()
        if not recovery.recover(self._file, **memory_limits(self._memory_gb)):
            raise StoreError(f"Cannot finish an interrupted write to {self._file}. Free some space and try again.")

    def _make_whole(self) -> None:
        self._clear_up()
        if not self._file.exists():
            with self._replacement():
                pass

    def _is_outdated(self, session: Session) -> bool:
        return self._version(session, str(self._file)) != SCHEMA_VERSION

    @property
    def _is_read_only(self) -> bool:
        return self._folder.exists() and not os.access(self._folder, os.W_OK)

    @contextmanager
    def _copy(self) -> Iterator["EmbeddedStore"]:
        """To be repaired or migrated in the place of a graph that may not be written."""
        with scratch_folder() as folder:
            with self._turn("read"):
                for file in (self._file, *recovery.leftovers(self._file), *self._journal.files):
                    with suppress(FileNotFoundError):
                        shutil.copyfile(file, folder / file.name)
            yield EmbeddedStore(folder, self._memory_gb)

    def _lock_file(self, name: str) -> Path:
        if self._is_read_only:
            raise StoreError(f"The project in {self._folder} is read-only. Check its permissions, or work on a copy.")
        (self._folder / "locks").mkdir(parents=True, exist_ok=True)
        return self._folder / "locks" / f"{name}.lock"


@contextmanager
def _looking_on(lock: Path) -> Iterator[None]:
    """Share the lock without writing to it. It is an SQLite database, which its writer holds exclusively."""
    if not lock.exists():
        yield
        return
    with closing(sqlite3.connect(f"{lock.as_uri()}?mode=ro", timeout=86_400, uri=True)) as database:
        database.executescript("BEGIN; SELECT count(*) FROM sqlite_master;")
        yield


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
