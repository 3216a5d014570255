"""What a reader is given: the folders to look in, the user's options, and a way to report trouble."""

import os
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import polars as pl

from graphfnd.errors import first_line
from graphfnd.ingest.limits import MAX_FILE_BYTES, MAX_TREE_DEPTH
from graphfnd.ingest.request import Options
from graphfnd.results import Rejection

T = TypeVar("T")


class Folder(NamedTuple):
    path: Path
    files: list[str]
    outright: bool = False  # the user named this one file

    def named(self, suffix: str) -> list[Path]:
        return [self.path / name for name in self.files if name.lower().endswith(suffix)]


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


class Source:
    def __init__(self, options: Options, known_stories: Callable[[], pl.DataFrame]) -> None:
        self.options = options
        self.known_stories = known_stories  # those in the graph and those read so far
        self.rejections: list[Rejection] = []
        self.skipped: dict[Path, str] = {}  # the files that no reader took, and why
        self.unknown_stories = Counter[str]()  # how many engagements name each
        self.matched_patterns: set[str] = set()  # of `file_labels`
        self.turn = 0  # of the file being read
        self.notes: list[str] = []
        self.archives: dict[Path, Path] = {}  # where it was unpacked → the archive

    def reject(self, place: Path | str, reason: str) -> None:
        self.rejections.append(Rejection(self.shown(str(place)), reason))

    def note(self, text: str) -> None:
        if (text := self.shown(text)) not in self.notes:
            self.notes.append(text)

    def shown(self, text: str) -> str:
        """Name an unpacked file by its archive, not by the scratch folder."""
        for scratch, archive in self.archives.items():
            text = text.replace(str(scratch), str(archive))
        return text.encode(errors="replace").decode()  # A file's name need not be valid text.

    def folders(self, path: Path) -> Iterator[Folder]:
        if not path.is_dir():
            yield Folder(path.parent, [path.name], outright=True)
            return
        seen: set[str] = set()
        walk = os.walk(path, onerror=lambda error: self.reject(error.filename, error.strerror or ""), followlinks=True)
        for root, folders, files in walk:
            if os.path.islink(root):  # noqa: PTH114 (no Path for each of 100,000 folders)
                if (target := os.path.realpath(root)) in seen:
                    folders.clear()
                    continue
                seen.add(target)
            folders[:] = sorted(name for name in folders if not is_hidden(name))
            if visible := sorted(name for name in files if not is_hidden(name)):
                yield Folder(Path(root), visible)

    def read_bytes(self, path: Path | str) -> bytes | None:
        """None, once reported, for a file that cannot be read."""
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each tweet costs too much)
                if os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES:
                    return file.read().removeprefix(BOM_UTF8)
            self.reject(path, f"larger than {MAX_FILE_BYTES >> 20} MB; split it")
        except OSError as error:
            self.reject(path, error.strerror or "cannot be read")
        return None

    def read_lines(self, path: Path) -> list[str]:
        """Lines end at a line feed only: posts hold other characters that Python takes for line ends."""
        try:
            text = (self.read_bytes(path) or b"").decode()
        except UnicodeDecodeError as error:
            self.reject(path, f"byte {error.start} is not UTF-8; save the file as UTF-8")
            return []
        return text.replace("\r\n", "\n").split("\n") if text else []

    def read_json(self, path: Path | str, shape: type[T]) -> T | None:
        content = self.read_bytes(path)
        return None if content is None else self.parse_json(content, shape, path)

    def parse_json(self, content: bytes | str, shape: type[T], place: Path | str) -> T | None:
        try:
            return _decoder(shape).decode(content)  # type: ignore[arg-type]
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            self.reject(place, f"{first_line(error)}; download or export it again")
        except RecursionError:
            self.reject(place, f"nested more than {MAX_TREE_DEPTH} levels deep")
        return None


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape, strict=False)
