"""Single compressed files."""

import bz2
import gzip
import io
import lzma
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import zstandard

from graphfnd.errors import InputError, first_line
from graphfnd.ingest.archives import too_large
from graphfnd.ingest.limits import expansion_limit

_PIECE = 1 << 22


def _zstd(path: Path, mode: str) -> Any:
    if mode == "wb":
        return zstandard.open(path, mode)
    # Reddit's dumps need the largest window.
    return zstandard.ZstdDecompressor(max_window_size=1 << 31).stream_reader(path.open("rb"), read_across_frames=True)


OPENERS: dict[str, Callable[[Path, str], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": _zstd}


def inner_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in OPENERS else path.name


def plain(path: Path, scratch: Path) -> Path:
    """The file itself or, if it is compressed, its content in `scratch`."""
    if path.suffix.lower() not in OPENERS:
        return path
    with _Content(path) as content, (target := scratch / inner_name(path)).open("wb") as file:
        shutil.copyfileobj(content, file, _PIECE)
    return target


def text(path: Path, encoding: str) -> TextIO:
    """Unpacked as it is read."""
    if path.suffix.lower() not in OPENERS:
        return path.open(encoding=encoding, buffering=_PIECE)
    return io.TextIOWrapper(io.BufferedReader(_Content(path), _PIECE), encoding)


class _Content(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._path, self._room = path, expansion_limit(path.stat().st_size)
        self._packed = OPENERS[path.suffix.lower()](path, "rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._packed.readinto(buffer)
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
            raise InputError(f"{self._path} is damaged ({first_line(error)}). Download it again.") from None
        self._room -= size
        if self._room < 0:
            raise too_large(self._path)
        return size

    def close(self) -> None:
        self._packed.close()
        super().close()
