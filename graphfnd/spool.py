"""Tables too large for memory, handed back in parts of bounded size."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import polars as pl

from graphfnd.scratch import Part, Pile

PART_BYTES = 384 << 20
_BUCKETS = 128


class Spool:
    """`keys` names a column of each table. Rows with equal keys, in any table, end in one part and keep their order."""

    def __init__(self, keys: Mapping[str, str], disk: Pile, part_bytes: int | None = None) -> None:
        self.size = 0  # in bytes
        self._keys, self._disk, self._part_bytes = keys, disk, part_bytes or PART_BYTES
        self._held: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self._files: list[tuple[int, str, Part]] = []  # bucket, table and rows
        self._bucket_sizes = Counter[int]()
        self._spilled_at = 0

    def add(self, table: str, rows: pl.DataFrame) -> None:
        if rows.height:
            self._held[table].append(rows)
            self.size += int(rows.estimated_size())
        if self.size - self._spilled_at > self._part_bytes:
            self._spill()

    def peek(self, table: str) -> list[pl.DataFrame]:
        return [part.read() for _, name, part in self._files if name == table] + self._held.get(table, [])

    def drain(self) -> Iterator[dict[str, pl.DataFrame]]:
        """A part leaves out the tables that have no rows in it."""
        if not self._files:
            yield self._take()
            return
        self._spill()
        size = 0
        for bucket, own_size in sorted(self._bucket_sizes.items()):
            if size and size + own_size > self._part_bytes:
                size = 0
                yield self._take()
            size += own_size
            for _, table, part in (entry for entry in self._files if entry[0] == bucket):
                self._held[table].append(part.read())
                part.file.unlink()
        yield self._take()

    def _take(self) -> dict[str, pl.DataFrame]:
        return {table: pl.concat(self._held.pop(table)) for table in list(self._held)}

    def _spill(self) -> None:
        for table, rows in self._take().items():
            bucketed = rows.with_columns(bucket=pl.col(self._keys[table]).hash() % _BUCKETS)
            for (bucket,), own in bucketed.partition_by("bucket", as_dict=True, include_key=False).items():
                self._files.append((bucket, table, part := self._disk.add(own)))
                self._bucket_sizes[bucket] += part.size
        self._spilled_at = self.size
