"""Keeping a project safe: exports, backups and erasure."""

from pathlib import Path

from graphfnd.analysis import export as exports
from graphfnd.errors import InputError, NotFoundError, require_known
from graphfnd.files import replacing
from graphfnd.progress import log
from graphfnd.store import backups, erasing, questions, runs
from graphfnd.workspace import Workspace


def export(space: Workspace, path: Path, format: str, pseudonymise: bool) -> dict[str, int]:
    require_known("export format", format, exports.WRITERS)
    if path.exists() and (path.is_file() or any(path.iterdir()) or format in ("graphml", "pyg")):
        raise InputError(f"{path} already exists. Name a new one, or remove it.")
    with space.store.reading() as session:
        tables = exports.read(session, pseudonymise)
    with replacing(path.absolute()) as draft:
        exports.WRITERS[format](tables, draft)
    return {name: rows.height for name, rows in tables.items()}


def backup(space: Workspace, path: Path) -> dict[str, int]:
    return backups.write(space.store, space.folder, path)


def restore(space: Workspace, path: Path, replace: bool) -> dict[str, int]:
    store = space.store_to_fill
    with backups.opened(path) as opened:
        if not backups.is_empty(store, space.folder):
            if not replace:
                raise InputError("The project is not empty. Restore into another, or add --replace.")
            backup(space, earlier := space.folder / f"replaced-{runs.stamp()}.zip")
            log.info(f"What the project held is kept in {earlier}.")
            backups.clear(store, space.folder)
        return opened.restore(store, space.folder)


def forget(space: Workspace, user: str, namespace: str | None) -> dict[str, int]:
    with space.store.writing() as session:
        try:
            key = f"{namespace}:{user}" if namespace else questions.resolve(session, "user", user)
        except NotFoundError:
            raise NotFoundError(
                f"There is no user {user!r}. To bar one that is not here yet, add --namespace."
            ) from None
        erased = erasing.forget(session, key)
    space.models.forget(key)
    space.store.compact()
    return {"engagements": erased}
