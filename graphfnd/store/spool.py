"""Tables too large for memory, handed back in parts of bounded size."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import polars as pl

PART_BYTES = 384 << 20
_BUCKETS = 128


class Spool:
    """`keys` names a column of each table. Rows with equal keys, in any table, end in one part and keep their order."""

    def __init__(self, keys: Mapping[str, str]) -> None:
        self.size = 0  # in bytes
        self._keys = keys
        self._held: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self._files: list[tuple[int, str, Path]] = []  # bucket, table and file
        self._bucket_sizes = Counter[int]()
        self._spilled_at = 0

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="graphfnd-")
        return self

    def __exit__(self, *_: Any) -> None:
        self._scratch.cleanup()

    def add(self, table: str, rows: pl.DataFrame) -> None:
        if rows.height:
            self._held[table].append(rows)
            self.size += int(rows.estimated_size())
        if self.size - self._spilled_at > PART_BYTES:
            self._spill()

    def peek(self, table: str) -> list[pl.DataFrame]:
        return [_read(file) for _, name, file in self._files if name == table] + self._held.get(table, [])

    def drain(self) -> Iterator[dict[str, pl.DataFrame]]:
        """A part leaves out the tables that have no rows in it."""
        if not self._files:
            yield self._take()
            return
        self._spill()
        size = 0
        for bucket, own_size in sorted(self._bucket_sizes.items()):
            if size and size + own_size > PART_BYTES:
                size = 0
                yield self._take()
            size += own_size
            for _, table, file in (entry for entry in self._files if entry[0] == bucket):
                self._held[table].append(_read(file))
                file.unlink()
        yield self._take()

    def _take(self) -> dict[str, pl.DataFrame]:
        return {table: pl.concat(self._held.pop(table)) for table in list(self._held)}

    def _spill(self) -> None:
        for table, rows in self._take().items():
            bucketed = rows.with_columns(bucket=pl.col(self._keys[table]).hash() % _BUCKETS)
            for (bucket,), own in bucketed.partition_by("bucket", as_dict=True, include_key=False).items():
                file = Path(self._scratch.name, f"{len(self._files)}.arrow")
                own.write_ipc(file, compression="lz4")
                self._files.append((bucket, table, file))
                self._bucket_sizes[bucket] += int(own.estimated_size())
        self._spilled_at = self.size


def _read(file: Path) -> pl.DataFrame:
    return pl.read_ipc(file.read_bytes())
