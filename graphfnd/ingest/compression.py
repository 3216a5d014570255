"""Single compressed files."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import zstandard

from graphfnd.errors import InputError, first_line
from graphfnd.ingest.archives import too_large
from graphfnd.ingest.limits import expansion_limit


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
    if not (opener := OPENERS.get(path.suffix.lower())):
        return path
    limit, target = expansion_limit(path.stat().st_size), scratch / inner_name(path)
    with opener(path, "rb") as content, target.open("wb") as file:
        while True:
            try:
                piece = content.read(1 << 22)
            except (OSError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
                raise InputError(f"{path} is damaged ({first_line(error)}). Download it again.") from None
            if not file.write(piece):
                return target
            if file.tell() > limit:
                raise too_large(path)
