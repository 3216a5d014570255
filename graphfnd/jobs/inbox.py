"""Ingesting the files dropped in a folder, all in one load. Each ends in done/ or, with its reason, in failed/."""

import hashlib
import os
import time
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path

from graphfnd.errors import UnusableFilesError
from graphfnd.files import write_text
from graphfnd.ingest.images import PICTURE_SUFFIXES
from graphfnd.ingest.posts.reader import is_export
from graphfnd.ingest.request import Options, Request
from graphfnd.ingest.source import is_hidden
from graphfnd.results import IngestReport
from graphfnd.settings import DONE, FAILED, Job
from graphfnd.store.runs import Run
from graphfnd.workflows import loading
from graphfnd.workspace import Workspace

_UNDER_WAY = (".part", ".tmp", ".crdownload", ".filepart", "~")
_ONE_DELIVERY_SECONDS = 2
_NAME_BYTES = 200  # of a file system's 255, which the run's name and ".reason.txt" share


def empty(space: Workspace, job: Job, run: Run) -> IngestReport | None:
    (inbox := space.folder / (job.inbox or "")).mkdir(parents=True, exist_ok=True)
    files = _settled(inbox, job.settle_seconds, space.folder / (job.reports or DONE), run)
    options = Options.of(job)
    exports = set() if job.layout else {path for path in files if is_export(path, options)}
    while files:
        others, posts = [path for path in files if path not in exports], [path for path in files if path in exports]
        request = Request(
            job.layout or "table", others, options, posts=posts, checks_every_file=True, turns=_turns(files)
        )
        try:
            report = loading.ingest(space, request)
        except UnusableFilesError as refusal:
            for path, reason in refusal.reasons.items():
                del files[path]
                run.errors.append(f"{path.relative_to(inbox)} was set aside: {reason}")
                _move(path, inbox, FAILED, run, reason)
            continue
        run.counts.update(loading.counts_of(report), files=len(files))
        if report.rejected:
            run.errors.append(f"{len(report.rejected):,} rejected, listed in {report.rejected_file}.")
        for path, before in files.items():
            if _signature(path) == before:  # Otherwise it has grown since, and the next run reads it again.
                _move(path, inbox, DONE, run)
        return report
    return None


def _settled(inbox: Path, seconds: float, reports: Path, run: Run) -> dict[Path, tuple[float, int]]:
    """Oldest first, the files that have been unchanged for a while."""
    found = {}
    for root, folders, names in os.walk(
        inbox, onerror=lambda error: run.errors.append(f"Cannot read {error.filename}.")
    ):
        own = (inbox / DONE, inbox / FAILED, reports)
        folders[:] = [name for name in folders if not _is_left_alone(name) and Path(root, name) not in own]
        for link in (Path(root, name) for name in folders if Path(root, name).is_symlink()):
            run.errors.append(f"{link} is a link to a folder, and was not read. Move its files into the inbox.")
        for path in (Path(root, name) for name in names if not _is_left_alone(name)):
            if path.is_file() and (signature := _signature(path)) and abs(time.time() - signature[0]) >= seconds:
                found[path] = signature
    return {path: found[path] for path in sorted(sorted(found), key=lambda path: found[path][0])}


def _turns(files: dict[Path, tuple[float, int]]) -> dict[Path, int]:
    """Files written within moments of each other are one delivery, and do not correct each other."""
    times = [modified for modified, _ in files.values()]
    return dict(
        zip(files, accumulate((b - a > _ONE_DELIVERY_SECONDS for a, b in pairwise(times)), initial=0), strict=True)
    )


def _is_left_alone(name: str) -> bool:
    """Pictures stay for the tables that refer to them."""
    return is_hidden(name) or name.startswith("~$") or name.lower().endswith(_UNDER_WAY + PICTURE_SUFFIXES)


def _signature(path: Path) -> tuple[float, int] | None:
    with suppress(FileNotFoundError):
        return (status := path.stat()).st_mtime, status.st_size
    return None


def _move(path: Path, inbox: Path, folder: str, run: Run, reason: str | None = None) -> None:
    """A file that cannot be moved stays, and holds up no other."""
    name = path.name
    if len(whole := os.fsencode(name)) > _NAME_BYTES:
        name = hashlib.sha256(whole).hexdigest()[:8] + whole[8 - _NAME_BYTES :].decode(errors="ignore")
    target = inbox / folder / path.parent.relative_to(inbox) / f"{run.key}-{name}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if reason:
            write_text(target.with_name(f"{target.name}.reason.txt"), f"{reason}\n")
        path.rename(target)
        with suppress(PermissionError):
            os.utime(target)  # Pruning counts from now.
    except OSError as error:
        run.errors.append(f"{path.relative_to(inbox)} could not be moved to {folder}/: {error.strerror}.")
