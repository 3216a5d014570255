"""Unpacking a download. Only plain files come out, and only below the folder given."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from graphfnd.errors import InputError, first_line
from graphfnd.ingest.limits import MAX_ARCHIVE_MEMBERS, expansion_limit
from graphfnd.ingest.source import is_hidden
from graphfnd.progress import track

_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")

# Name, size, and how to open it; None for a link or device.
_Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]


def is_archive(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(_SUFFIXES)


def unpack(archive: Path, folder: Path, reject: Callable[[str, str], None]) -> None:
    limit, total = expansion_limit(archive.stat().st_size), 0
    members = _zip_members(archive) if archive.suffix.lower() == ".zip" else _tar_members(archive)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for count, (name, size, opener) in enumerate(track(members, f"Unpacking {archive.name}", "files"), 1):
            total += size
            if total > limit or count > MAX_ARCHIVE_MEMBERS:
                raise too_large(archive)
            member = PureWindowsPath(name)  # splits at both kinds of slash and sees drive letters
            if member.anchor or ".." in member.parts:
                reject(f"{archive}/{name}", "points outside the archive; left out")
            elif any(map(is_hidden, member.parts)):
                continue
            elif opener is None or (content := opener()) is None:
                reject(f"{archive}/{name}", "a link or device, not a file; left out")
            else:
                target = folder.joinpath(*member.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with content, target.open("wb") as file:
                    shutil.copyfileobj(content, file)
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        EOFError,
        lzma.LZMAError,
        zlib.error,
        RuntimeError,
    ) as error:
        raise InputError(f"{archive} is damaged or locked ({first_line(error)}). Download it again.") from None


def check_expansion(archive: Path, opened: zipfile.ZipFile) -> None:
    """A zip file states its sizes up front, and the reader holds it to them."""
    if sum(member.file_size for member in opened.infolist()) > expansion_limit(archive.stat().st_size):
        raise too_large(archive)


def too_large(archive: Path) -> InputError:
    return InputError(
        f"{archive} expands to over {expansion_limit(archive.stat().st_size) >> 20:,} MB or "
        f"{MAX_ARCHIVE_MEMBERS:,} files, past the limit for its size. If you trust it, unpack it yourself."
    )


def _zip_members(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as opened:
        check_expansion(archive, opened)
        for member in opened.infolist():
            if not member.is_dir():
                yield member.filename, member.file_size, partial(opened.open, member)


def _tar_members(archive: Path) -> Iterator[_Member]:
    with tarfile.open(archive) as opened:
        for member in opened:
            if not member.isdir():
                yield (
                    member.name,
                    member.size,
                    partial(opened.extractfile, member) if member.isfile() else None,
                )
