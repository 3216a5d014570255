"""People's tokens for the desk. The project's folder keeps only their hashes."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import filelock
import msgspec
import polars as pl

from graphfnd.errors import InputError, StoreError, require_known
from graphfnd.files import write_text
from graphfnd.store.base import check_version
from graphfnd.workflows.labelling import person
from graphfnd.workspace import Workspace

_FILE_NAME, _FORMAT_VERSION = "tokens.json", 1


class _Token(msgspec.Struct):
    hash: str
    added_at: int


class _Tokens(msgspec.Struct):
    version: int
    people: dict[str, _Token] = {}


def digest(token: str) -> str:
    """A token is long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def add(space: Workspace, name: str) -> str:
    with _editing(space) as people:
        if (name := person(name)) in people:
            raise InputError(f"{name} already has a token. Revoke it first.")
        people[name] = _Token(digest(token := secrets.token_hex(24)), int(time.time()))
    return token


def revoke(space: Workspace, name: str) -> None:
    with _editing(space) as people:
        require_known("token for", name := person(name), people)
        del people[name]


def listing(space: Workspace) -> pl.DataFrame:
    rows = [(name, datetime.fromtimestamp(token.added_at, UTC)) for name, token in _read(space.folder).items()]
    return pl.DataFrame(rows, {"name": pl.String, "added_at": pl.Datetime("ms", "UTC")}, orient="row").sort("name")


def owners(space: Workspace) -> dict[str, str]:
    """Whose token each digest is."""
    return {token.hash: name for name, token in _read(space.folder).items()}


@contextmanager
def _editing(space: Workspace) -> Iterator[dict[str, _Token]]:
    space.store  # noqa: B018 (a mistyped folder is refused)
    with filelock.FileLock(space.folder / "locks/tokens.lock"):
        yield (people := _read(space.folder))
        write_text(space.folder / _FILE_NAME, msgspec.json.encode(_Tokens(_FORMAT_VERSION, people)).decode())


def _read(folder: Path) -> dict[str, _Token]:
    try:
        tokens = msgspec.json.decode((file := folder / _FILE_NAME).read_bytes(), type=_Tokens)
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError:
        raise StoreError(f"{file} is damaged. Delete it, and add the tokens again.") from None
    check_version(tokens.version, str(file), _FORMAT_VERSION)
    return tokens.people
