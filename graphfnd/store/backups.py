"""A project in one zip file that belongs to no engine: manifest.json, Parquet tables, and its files."""

import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import polars as pl

from graphfnd import settings
from graphfnd.errors import InputError, first_line
from graphfnd.files import replacing
from graphfnd.place import IMAGES, MODELS, Place
from graphfnd.progress import track
from graphfnd.records import conform
from graphfnd.store import migration, tables
from graphfnd.store.base import Session, Store
from graphfnd.store.outcome import Outcome

FORMAT_VERSION = 3

_SETTINGS = f"files/{settings.FILE_NAME}"


def write(store: Store, place: Place, settings_file: Path, path: Path) -> dict[str, int]:
    if path.exists() and not _is_backup(path):
        raise InputError(f"{path} exists and is not a backup, so it was left alone. Name another file.")
    counts = Counter[str]()
    parts: list[tuple[str, str]] = []
    with replacing(path.absolute()) as draft, zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
        with store.steady() as session:
            for table, rows in track(tables.dump(session), "Backing up", "tables"):
                parts.append((table, f"tables/{len(parts)}-{table}.parquet"))
                rows.write_parquet(content := io.BytesIO())
                archive.writestr(parts[-1][1], content.getbuffer())
                counts[table] += rows.height
        # After the tables, so that every model and picture they name is there.
        for name in track(place.names(), "Backing up", "files"):
            archive.writestr(f"files/{name}", place.read(name))
        if settings_file.exists():
            archive.write(settings_file, _SETTINGS)
        archive.writestr("manifest.json", json.dumps({"format": "graphfnd", "version": FORMAT_VERSION, "parts": parts}))
    return dict(counts)


@dataclass(frozen=True)
class Backup:
    archive: zipfile.ZipFile
    parts: list[tuple[str, str]]  # table and member
    files: list[str]  # the models and pictures
    version: int
    counts: Counter[str] = field(default_factory=Counter)  # the rows loaded

    @property
    def settings(self) -> str | None:
        return self.archive.read(_SETTINGS).decode(errors="replace") if _SETTINGS in self.archive.namelist() else None

    def read(self, name: str) -> bytes:
        return self.archive.read(f"files/{name}")

    def load(self, session: Session) -> Outcome:
        def read() -> Iterator[tuple[str, pl.DataFrame]]:
            for table, member in track(self.parts, "Restoring", "tables"):
                rows = conform(pl.read_parquet(self.archive.read(member)), tables.TABLES[table])
                self.counts[table] += rows.height
                yield table, rows

        outcome = tables.load(session, read())
        migration.upgrade(session, self.version)
        return outcome


def finish(session: Session) -> None:
    session.write("write/restoring", kind=None)


@contextmanager
def opened(path: Path) -> Iterator[Backup]:
    """Checked from end to end before anything is restored from it."""
    if not _is_backup(path):
        raise InputError(f"{path} is not a graphfnd backup, or was cut short. Check the path, or use another copy.")
    with zipfile.ZipFile(path) as archive:
        try:
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} was made by a newer graphfnd (format {manifest['version']}). Upgrade graphfnd."
                )
            # Members are stored as they are, so an honest backup cannot grow when unpacked.
            if sum(member.file_size for member in archive.infolist()) > 20 * path.stat().st_size:
                raise ValueError("it expands too far")
            if broken := archive.testzip():
                raise ValueError(f"{broken} fails its checksum")
            for table, member in manifest["parts"]:
                # A later format only adds columns.
                if not pl.read_parquet_schema(archive.read(member)).items() <= tables.TABLES[table].items():
                    raise ValueError(f"{member} has other columns")
            files = [name.removeprefix("files/") for name in archive.namelist() if name.startswith("files/")]
            files = [name for name in files if name != settings.FILE_NAME]
            for parts in (PureWindowsPath(name).parts for name in files):
                if len(parts) < 2 or parts[0] not in (MODELS, IMAGES) or ".." in parts:
                    raise ValueError("it holds a file that belongs outside the project")
        except (
            ValueError,
            KeyError,
            TypeError,
            zipfile.BadZipFile,
            zlib.error,
            pl.exceptions.PolarsError,
        ) as error:
            raise InputError(f"{path} is damaged ({first_line(error)}). Use another copy.") from None
        yield Backup(archive, manifest["parts"], files, manifest["version"])


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "manifest.json" in archive.namelist()
    except (zipfile.BadZipFile, FileNotFoundError, IsADirectoryError):
        return False
