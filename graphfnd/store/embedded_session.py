"""Queries and bulk loads on the embedded engine, ladybug, with guards for its known faults."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import ladybug
import polars as pl

from graphfnd.errors import InputError, first_line
from graphfnd.progress import track
from graphfnd.records import frame
from graphfnd.scratch import Part
from graphfnd.store import guard, queries, recent
from graphfnd.store.base import Session, named_in
from graphfnd.store.journal import Journal

# What COPY takes of the buffer pool, with room to spare.
_POOL_BYTES_PER_ROW, _POOL_BYTES_PER_BYTE = 250, 2
# What an aggregate takes for each engagement, likewise: for its joins, and for its counts, which slices divide.
_POOL_BYTES_PER_JOINED, _POOL_BYTES_PER_COUNTED = 130, 500
_ONLY_SORTS = re.compile(r"WITH [\w, ]+\nRETURN ([\w, ]+)\nORDER BY ([\w, <]+)")
_SCHEMA_CHANGE = re.compile(r"(CREATE \w+|ALTER|DROP) TABLE")


class EmbeddedSession(Session):
    is_atomic = True

    def __init__(self, connection: ladybug.Connection, journal: Journal, pool_bytes: int) -> None:
        self._connection = connection
        self._journal = journal
        self._pool_bytes = pool_bytes
        self._schema_changes = 0

    def fetch(self, query: queries.Query, parameters: Mapping[str, Any]) -> pl.DataFrame:
        query = replace(query, text=recent.included(self, query.text))
        if (split := query.split_by_account()) and (slices := self._slices()) > 1:
            own = split[0].replace("(u:User)", "(u:User) WHERE offset(id(u)) % $slices = $slice WITH u MATCH (u)", 1)
            given = [named_in(own, {**parameters, "slices": slices, "slice": number}) for number in range(slices)]
            parts = [rows for one in track(given, "Counting", "slices") if (rows := self._rows(own, one)).height]
            return self._finished(split[1], pl.concat(parts), parameters) if parts else frame(query.columns)
        # A node's id is a number in Neo4j, and here a table and an offset.
        return self._rows(re.sub(r"\bid\(\w+\)", r"offset(\g<0>)", query.text), parameters)

    def keys_per_query(self, name: str) -> int:
        return 5_000 if name in ("read/shares", "read/timed-shares") else 2_000_000

    def fetch_untrusted(self, text: str, parameters: Mapping[str, Any], seconds: float) -> pl.DataFrame:
        guard.check(text, parameters)
        assert not recent.exists(self), "A user's query needs an unbounded session."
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
        self._run(recent.included(self, text), parameters)
        self._schema_changes += bool(_SCHEMA_CHANGE.match(text))

    def load(self, name: str, rows: pl.DataFrame) -> None:
        if rows.height:
            self.write(f"write/ladybug/{name}", rows=rows.to_arrow())

    def load_parts(self, name: str, parts: Sequence[Part]) -> None:
        """A COPY rewrites most of what an edge table already holds, so each takes as much as fits in memory."""
        if name == "add-engagements":
            recent.add(self, parts)
            return
        room, groups = 0, list[list[str]]()
        for part in parts:
            cost = _POOL_BYTES_PER_ROW * part.rows + _POOL_BYTES_PER_BYTE * part.size
            if cost > room:
                groups.append([])
                room = self._pool_bytes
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

    def tombstones(self) -> set[str]:
        return super().tombstones() | self._journal.tombstones()

    def bar(self, tombstones: Iterable[str]) -> None:
        self._journal.bar(tombstones := set(tombstones))
        super().bar(tombstones)

    def _slices(self) -> int:
        engagements = self.engagement_count()
        room = max(self._pool_bytes - engagements * _POOL_BYTES_PER_JOINED, self._pool_bytes // 4)
        return 1 + engagements * _POOL_BYTES_PER_COUNTED // room

    def _finished(self, rest: str, rows: pl.DataFrame, parameters: Mapping[str, Any]) -> pl.DataFrame:
        """The `rest` of a query, on the rows of its slices."""
        if found := _ONLY_SORTS.fullmatch(rest):  # It reads the same as SQL, and the engine would take gigabytes.
            columns, order = (re.sub(r"[a-z_]+", r'"\g<0>"', part) for part in found.groups())
            return rows.sql(f"SELECT {columns} FROM self ORDER BY {order}")
        rest = f"LOAD FROM $rows {rest}"
        return self._rows(rest, named_in(rest, {**parameters, "rows": rows.to_arrow()}))

    def _rows(self, text: str, parameters: Mapping[str, Any]) -> pl.DataFrame:
        # Not `query_as_arrow`: it is faster, but turns nulls into other values.
        with self._run(text, parameters) as result:
            return pl.DataFrame(result.get_as_arrow(200_000))

    def _run(self, text: str, parameters: Mapping[str, Any]) -> ladybug.QueryResult:
        # The engine keeps a plan for each text, and would go on reading a table that has been dropped.
        result = self._connection.execute(text + " " * self._schema_changes, dict(parameters))
        assert isinstance(result, ladybug.QueryResult)
        return result
