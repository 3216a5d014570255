"""A project in one zip file that belongs to no engine: manifest.json, Parquet tables, and its files."""

import io
import json
import shutil
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import polars as pl

from graphfnd import settings
from graphfnd.errors import InputError, first_line
from graphfnd.files import replacing
from graphfnd.progress import track
from graphfnd.records import conform
from graphfnd.store import migration, tables
from graphfnd.store.base import Store

FORMAT_VERSION = 2

_FOLDERS = ("models", "images")


def write(store: Store, project: Path, path: Path) -> dict[str, int]:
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
        # The pointer to the current model goes first, so the model it names is sure to be listed.
        files = [project / "models/current.json", project / settings.FILE_NAME]
        for file in (
            *files,
            *(file for folder in _FOLDERS for file in (project / folder).rglob("*") if file not in files),
        ):
            name = file.relative_to(project)
            if file.is_file() and not any(part.startswith(".") for part in name.parts):
                archive.write(file, f"files/{name.as_posix()}")
        archive.writestr("manifest.json", json.dumps({"format": "graphfnd", "version": FORMAT_VERSION, "parts": parts}))
    return dict(counts)


@dataclass(frozen=True)
class Backup:
    archive: zipfile.ZipFile
    parts: list[tuple[str, str]]  # table and member
    files: list[str]
    version: int

    def restore(self, store: Store, project: Path) -> dict[str, int]:
        counts, by_people = Counter[str](), []

        def read() -> Iterator[tuple[str, pl.DataFrame]]:
            for table, member in track(self.parts, "Restoring", "tables"):
                rows = conform(pl.read_parquet(self.archive.read(member)), tables.TABLES[table])
                counts[table] += rows.height
                if table == "verdicts":
                    by_people.append(rows.filter(pl.col("by").is_not_null()))
                    rows = rows.filter(pl.col("by").is_null())
                yield table, rows

        with store.writing(sum(self.archive.getinfo(member).file_size for _, member in self.parts)) as session:
            tables.load(session, read())
            if self.version == 1:
                migration.from_format_1(session)
        for rows in by_people:
            store.add_verdicts(rows)
        for name in reversed(self.files):
            # The settings could point the project at another server, so they wait to be looked at.
            target = project / (f"restored-{name}" if name == settings.FILE_NAME else name)
            with (
                replacing(target) as draft,
                self.archive.open(f"files/{name}") as content,
                draft.open("wb") as file,
            ):
                shutil.copyfileobj(content, file)
        return dict(counts)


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
            for parts in (PureWindowsPath(name).parts for name in files):
                if parts != (settings.FILE_NAME,) and (len(parts) < 2 or parts[0] not in _FOLDERS or ".." in parts):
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


def is_empty(store: Store, project: Path) -> bool:
    """People's verdicts alone do not count. They are what outlives a lost engine file, and a restore keeps them."""
    with store.reading() as session:
        has_content = (
            session.read("read/coverage")
            .select(pl.sum_horizontal("with_text", "with_image", "engagements").sum())
            .item()
        )
        has_records = any(session.read(name).height for name in ("read/runs", "read/any-user", "read/forgotten"))
        # Models beside a graph that verdicts alone have rebuilt are that project's own.
        has_models = any((project / "models").glob("*/model.json")) and not session.read("read/story-count").item()
    return not (has_content or has_records or has_models)


def clear(store: Store, project: Path) -> None:
    store.clear()
    for folder in _FOLDERS:
        shutil.rmtree(project / folder, ignore_errors=True)


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "manifest.json" in archive.namelist()
    except (zipfile.BadZipFile, FileNotFoundError, IsADirectoryError):
        return False
