"""Vectors by model and content, in one SQLite file that all of a user's projects share."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import platformdirs

from graphfnd.errors import ModelError
from graphfnd.graph import Array

_KEYS_PER_QUERY = 900


def cache_folder() -> Path:
    return Path(os.environ.get("GRAPHFND_CACHE") or platformdirs.user_cache_dir("graphfnd"))


def fetch(keys: Sequence[bytes]) -> dict[bytes, Array]:
    found = {}
    with _database() as database:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            page = keys[start : start + _KEYS_PER_QUERY]
            rows = database.execute(f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(page))})", page)
            found.update({key: np.frombuffer(vector, np.float16) for key, vector in rows})
    return found


def keep(vectors: dict[bytes, Array]) -> None:
    with _database() as database, database:
        rows = ((key, vector.tobytes()) for key, vector in vectors.items())
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "vectors-v1.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            yield database
    except sqlite3.DatabaseError as error:
        raise ModelError(f"The cache {path} failed: {error}. Free some space, or delete it; it is rebuilt.") from None
