"""Loading the files that someone drops on the empty desk."""

import shutil
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import BinaryIO

from graphfnd.errors import InputError
from graphfnd.ingest.pipeline import READERS
from graphfnd.ingest.posts.reader import is_export
from graphfnd.ingest.request import Options, Request
from graphfnd.results import IngestReport, Rejection
from graphfnd.scratch import scratch_folder
from graphfnd.workflows import asking, loading
from graphfnd.workspace import Workspace

LAYOUTS = tuple(name for name in READERS if name not in ("sources", "factchecks"))


def load(space: Workspace, files: Sequence[tuple[str, BinaryIO]], layout: str | None, dry_run: bool) -> IngestReport:
    """With no `layout`, each file's shape tells, as in an inbox. Nothing is kept of the files themselves."""
    if asking.stats(space)["news"]:
        raise InputError("This project already has stories. Add more with `graphfnd ingest`, or a job's inbox.")
    with scratch_folder() as folder:
        paths = [folder / PureWindowsPath(name).name.replace("\0", "").lstrip(".")[-60:] for name, _ in files]
        if not paths or len({folder, *paths}) <= len(paths):
            raise InputError("Choose one or more files, each with a name of its own.")
        for path, (_, content) in zip(paths, files, strict=True):
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        posts = [] if layout else [path for path in paths if is_export(path, Options())]
        others = [path for path in paths if path not in posts]
        try:
            report = loading.ingest(space, Request(layout or "table", others, Options(), posts=posts, dry_run=dry_run))
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from None
    report.rejected[:] = [Rejection(place.replace(f"{folder}/", ""), reason) for place, reason in report.rejected]
    report.notes[:] = [note.replace(f"{folder}/", "") for note in report.notes]
    return report
