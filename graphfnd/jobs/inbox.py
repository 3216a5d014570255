"""Ingesting the tables dropped in a folder. Each ends in done/ or, with its reason, in failed/."""

import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from graphfnd.errors import InputError
from graphfnd.files import write_text
from graphfnd.ingest.readers.table import holds_engagements
from graphfnd.ingest.source import Options, is_hidden
from graphfnd.settings import Job

if TYPE_CHECKING:
    from graphfnd.project import Project

# Downloads under way, and the pictures that the tables refer to.
_LEFT_ALONE = (
    ".part",
    ".tmp",
    ".crdownload",
    ".filepart",
    "~",
    ".jpg",
    ".jpeg",
    ".png",
    ".gif",
    ".webp",
    ".bmp",
)


def empty_inbox(project: "Project", job: Job, run: str, counts: Counter[str], errors: list[str]) -> None:
    inbox = project.folder / (job.inbox or "")
    inbox.mkdir(parents=True, exist_ok=True)
    options: dict[str, Any] = {
        name: getattr(job, name) for name in ("namespace", "columns", "labels", "day_first", "timezone")
    }
    for path in _settled(inbox, job.settle_seconds):
        before = _signature(path)
        try:
            if holds_engagements(path, Options(**options)):
                report = project.ingest("table", engagements=path, **options)
            else:
                report = project.ingest("table", path, **options)
        except (InputError, PermissionError) as error:
            write_text(inbox / "failed" / f"{run}-{path.name}.reason.txt", f"{error}\n")
            _move(path, inbox / "failed", run)
            errors.append(f"{path.name} was set aside: {error}")
            continue
        counts.update(
            {table: report.counts[table]["added"] for table in ("news", "engagements")},
            files=1,
            rejected=len(report.rejected),
        )
        if report.rejected:
            errors.append(f"{path.name}: {len(report.rejected)} rejected, listed in {report.rejected_file}.")
        if _signature(path) == before:  # Otherwise it has grown since, and the next run reads it again.
            _move(path, inbox / "done", run)


def _settled(inbox: Path, seconds: float) -> list[Path]:
    """The files that nobody has written to for a while and that no process here holds open for writing."""
    files = [
        path
        for path in inbox.iterdir()
        if path.is_file()
        and not is_hidden(path.name)
        and not path.name.startswith("~$")
        and not path.name.lower().endswith(_LEFT_ALONE)
    ]
    quiet = [path for path in files if abs(time.time() - path.stat().st_mtime) >= seconds]
    being_written = _open_for_writing() if quiet else set()
    return sorted(
        (path for path in quiet if str(path.resolve()) not in being_written),
        key=lambda path: (_signature(path), path),
    )


def _open_for_writing() -> set[str]:
    paths: set[str] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            paths |= {file.path for file in process.open_files() if getattr(file, "mode", "w") != "r"}
    return paths


def _signature(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _move(path: Path, folder: Path, run: str) -> None:
    folder.mkdir(exist_ok=True)
    path.rename(folder / f"{run}-{path.name}")
