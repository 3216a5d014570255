"""Room on disk for work in progress."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import filelock
import polars as pl

_PREFIX = "graphfnd-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that goes when the block ends. One that a killed process left goes when the next is made."""
    parent = Path(tempfile.gettempdir())
    for left in parent.glob(f"{_PREFIX}{'?' * 32}"):
        with suppress(OSError), _owning(left):  # A live owner's lock times out.
            pass
    with _owning(parent / f"{_PREFIX}{uuid.uuid4().hex}") as folder:
        folder.mkdir(0o700)
        yield folder


@contextmanager
def _owning(folder: Path) -> Iterator[Path]:
    with filelock.FileLock(lock := folder.with_suffix(".lock"), blocking=False):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # Windows keeps an open file.
                lock.unlink()


class Part(NamedTuple):
    """Rows that wait in a Parquet file."""

    file: Path
    rows: int
    size: int  # in bytes, when unpacked

    def read(self) -> pl.DataFrame:
        return pl.read_parquet(self.file, glob=False)


@dataclass
class Pile:
    """Frames set down on disk, to free their memory."""

    folder: Path
    parts: list[Part] = field(default_factory=list)

    def add(self, rows: pl.DataFrame) -> Part:
        self.parts.append(Part(self.folder / f"{len(self.parts)}.parquet", rows.height, int(rows.estimated_size())))
        rows.write_parquet(self.parts[-1].file, compression="snappy", statistics=False)
        return self.parts[-1]


@contextmanager
def pile() -> Iterator[Pile]:
    with scratch_folder() as folder:
        yield Pile(folder)
