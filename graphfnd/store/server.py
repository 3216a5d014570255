"""A Neo4j server, through the official driver."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import neo4j
import polars as pl
from neo4j import exceptions

from graphfnd.errors import BusyError, InputError, StoreError, first_line
from graphfnd.progress import log, track
from graphfnd.store import guard, migration, queries, server_reads, verdicts
from graphfnd.store.base import SCHEMA_VERSION, Session, Store

_ROWS_PER_TRANSACTION = 5_000  # The server is slower on larger ones.
_RETRY_SECONDS = 15  # A cluster elects a new leader sooner.
_KEYS_PER_QUERY = 20_000
# A key of these queries stands for a whole cascade or history, so the server packs each key's rows apart.
_WIDE_QUERIES = {
    "read/engagements": 250,
    "read/shares": 250,
    "read/whole-shares": 250,
    "read/timed-shares": 250,
    "read/timed-shares-by": 2_000,
    "read/histories": 2_000,
    "read/posts-in": 2_000,
}
_SILENT = logging.NullHandler()


class ServerSession(Session):
    def __init__(
        self,
        session: neo4j.Session | neo4j.Transaction,
        connect: Callable[[], AbstractContextManager[neo4j.Session]] | None = None,
        on_leader: bool = True,
    ) -> None:
        self._session, self._on_leader = session, on_leader
        self._connect = connect  # opens a second connection, for large loads

    def fetch(self, query: queries.Query, parameters: Mapping[str, Any]) -> pl.DataFrame:
        read = partial(
            server_reads.rows, query=query, parameters=parameters, is_wide=f"read/{query.name}" in _WIDE_QUERIES
        )
        if isinstance(self._session, neo4j.Transaction):
            return read(self._session)
        # A managed transaction, which the driver repeats when a server goes away or a leader changes.
        return (self._session.execute_write if self._on_leader else self._session.execute_read)(read)

    def fetch_untrusted(self, text: str, parameters: Mapping[str, Any], seconds: float) -> pl.DataFrame:
        guard.check(text, parameters)
        assert isinstance(self._session, neo4j.Session)

        @neo4j.unit_of_work(timeout=seconds)
        def read(transaction: neo4j.ManagedTransaction) -> tuple[tuple[str, ...], list[Any]]:
            # Read mode only routes a query; the plan says whether it would write.
            if transaction.run(f"EXPLAIN {text}", dict(parameters)).consume().query_type != "r":
                raise InputError("The query would write to the graph. Only reading is allowed.")
            result = transaction.run(text, dict(parameters))
            return result.keys(), [_plain(record.values()) for record in result]

        try:
            columns, rows = self._session.execute_read(read)
        except exceptions.ClientError as error:
            if _timed_out(error):
                raise guard.too_slow(seconds) from None
            raise InputError(f"The query failed: {first_line(Exception(error.message))}") from None
        return pl.DataFrame({name: [row[i] for row in rows] for i, name in enumerate(columns)}, strict=False)

    def execute(self, text: str, parameters: Mapping[str, Any]) -> None:
        # Not a managed transaction: the driver would repeat a CREATE whose acknowledgement was lost.
        self._session.run(text, dict(parameters)).consume()

    def load(self, name: str, rows: pl.DataFrame) -> None:
        if rows.height <= _ROWS_PER_TRANSACTION or self._connect is None:
            self._load_pages(name, rows)
            return
        # The server gives a transaction one core, so two run side by side. They share no account, and start
        # from opposite ends, so they seldom want the same lock.
        is_odd = rows.to_series().hash() % 2 == 1
        with self._connect() as connection, ThreadPoolExecutor(1) as helper:
            other_half = helper.submit(ServerSession(connection)._load_pages, name, rows.filter(is_odd).reverse())
            self._load_pages(name, rows.filter(~is_odd), shown=True)
            other_half.result()

    def _load_pages(self, name: str, rows: pl.DataFrame, shown: bool = False) -> None:
        pages = list(rows.iter_slices(_ROWS_PER_TRANSACTION))
        for page in track(pages, f"Writing {name.partition('-')[2]}", "batches") if shown else pages:
            columns = {column.name: column.to_list() if column.count() else None for column in page}
            while True:
                try:
                    self.write(f"write/neo4j/{name}", last=page.height - 1, **columns)
                    break
                except exceptions.TransientError as error:
                    # The loser of a deadlock is rolled back whole, so it alone is safe to send again.
                    if "Deadlock" not in (error.code or ""):
                        raise

    def keys_per_query(self, name: str) -> int:
        return _WIDE_QUERIES.get(name, _KEYS_PER_QUERY)


class ServerStore(Store):
    """The user and password come from NEO4J_USERNAME and NEO4J_PASSWORD."""

    is_shared = True

    def __init__(self, uri: str, database: str | None, on_write: Callable[[], None]) -> None:
        if "@" in uri:
            raise InputError("Leave the user and password out of the Neo4j address; set NEO4J_PASSWORD.")
        self._uri, self._on_write = uri, on_write
        self._database, self._bookmarks = database, neo4j.GraphDatabase.bookmark_manager()
        self._has_answered = False
        logging.getLogger("neo4j").addHandler(_SILENT)  # It would print each retry.
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
        try:
            urlsplit(uri).port  # noqa: B018 (raises on a malformed port)
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                connection_timeout=10,
                liveness_check_timeout=5,
                max_transaction_retry_time=_RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError):
            raise InputError(f"{uri!r} is not a Neo4j address. Write it as bolt://HOST:7687.") from None

    def exists(self) -> bool:
        with self._connection(neo4j.READ_ACCESS) as connection:
            return self._own_version(ServerSession(connection)) is not None

    @contextmanager
    def reading(self, unbounded: bool = False) -> Iterator[Session]:
        with self._connection(neo4j.READ_ACCESS) as connection:
            # The leader's answer brings a bookmark, so the reads that follow also see what other processes wrote.
            if self._own_version(ServerSession(connection)) not in (None, SCHEMA_VERSION):
                self._prepare("writing")
            yield ServerSession(connection, on_leader=False)

    @contextmanager
    def writing(self, size: int = 0) -> Iterator[Session]:
        with self._holding("writing"), self._connection() as connection:
            yield ServerSession(connection, self._connection)

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        self._prepare(name)
        with self._connection() as connection:
            try:
                connection.run(neo4j.Query(queries.load("write/neo4j/hold").text, timeout=1), name=name).consume()
            except exceptions.Neo4jError as error:
                if _timed_out(error):
                    raise BusyError(f"{name} is already running. Wait for it to end.") from None
                raise
        with self._holding(name):
            yield

    @contextmanager
    def presence(self, name: str) -> Iterator[None]:
        with self._transaction(name):
            yield

    def is_present(self, name: str) -> bool:
        with self._connection() as connection:
            text = queries.load("write/neo4j/present").text
            return name in connection.execute_write(lambda transaction: transaction.run(text).value())

    def add_verdicts(self, given: pl.DataFrame) -> None:
        # Under a lock of their own, so that a reviewer does not wait for an ingest.
        with self._holding("verdicts"), self._connection() as connection, connection.begin_transaction() as whole:
            verdicts.apply(ServerSession(whole), given)

    def steady(self) -> AbstractContextManager[Session]:
        return self.writing()

    @contextmanager
    def refilling(self, kind: str) -> Iterator[Session]:
        with self.writing() as session:
            session.write("write/restoring", kind=kind)
            session.script("write/neo4j/clear")
            yield session

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _holding(self, name: str) -> Iterator[None]:
        self._prepare(name)
        if name == "writing" and self.is_present(name):
            log.info("Waiting for another graphfnd process to finish with the graph.")
        with self._transaction(name) as transaction:
            transaction.run(queries.load("write/neo4j/hold").text, name=name).consume()
            yield

    @contextmanager
    def _transaction(self, name: str) -> Iterator[neo4j.Transaction]:
        """It stays listed, and keeps what it locks, until the block ends or the connection dies."""
        with self._connection() as connection, connection.begin_transaction({"graphfnd": name}, 0) as transaction:
            yield transaction
            transaction.rollback()

    def _prepare(self, lock: str) -> None:
        with self._connection() as connection:
            if (version := self._own_version(session := ServerSession(connection))) != SCHEMA_VERSION:
                session.script("schema/neo4j")
                migration.upgrade(session, version or SCHEMA_VERSION)
            session.write("write/neo4j/lock", name=lock)
        self._on_write()

    def _own_version(self, session: Session) -> int | None:
        has_data = session.read("read/any-node").height
        if (version := self._version(session, f"The database at {self._uri}")) is None and has_data:
            raise StoreError(
                f"The Neo4j database at {self._uri} holds data that is not graphfnd's, and was left "
                "untouched. Use an empty server, or name an empty database in NEO4J_DATABASE."
            )
        return version

    @contextmanager
    def _connection(self, mode: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        try:
            if not self._has_answered:  # A wrong address is not worth retrying.
                with self._driver.session(database=self._database, default_access_mode=neo4j.READ_ACCESS) as first:
                    first.run("RETURN 1").consume()
                self._has_answered = True
            with self._driver.session(
                database=self._database, default_access_mode=mode, bookmark_manager=self._bookmarks
            ) as connection:
                yield connection
        except exceptions.AuthError:
            raise StoreError(
                f"Neo4j at {self._uri} refused the user or password. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.DriverError:
            raise StoreError(
                f"Cannot reach Neo4j at {self._uri}. Check the address and that the server is running, "
                "then run the command again."
            ) from None
        except exceptions.Neo4jError as error:
            raise StoreError(f"Neo4j at {self._uri} failed: {first_line(Exception(error.message))}") from error


def _timed_out(error: exceptions.Neo4jError) -> bool:
    return any(word in (error.code or "") for word in ("TimedOut", "LockClientStopped", "Terminated"))


def _plain(value: Any) -> Any:
    """Nodes and relationships as their properties."""
    if isinstance(value, neo4j.graph.Path):
        return {"nodes": _plain(value.nodes), "relationships": _plain(value.relationships)}
    if isinstance(value, Mapping):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value if isinstance(value, str | int | float | None) else str(value)
