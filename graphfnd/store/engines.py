"""Which engine holds a project's graph. A project on Neo4j remembers it, so that no run starts an embedded one."""

import os
from pathlib import Path

import msgspec

from graphfnd.errors import StoreError
from graphfnd.files import write_text
from graphfnd.store.base import Store, check_version

_FILE_NAME, _FORMAT_VERSION = "engine.json", 1


def is_known(folder: Path) -> bool:
    return (folder / _FILE_NAME).exists() or (folder / "graph.lbug").exists()


class _Server(msgspec.Struct):
    version: int
    neo4j: str
    database: str | None = None


def choose(folder: Path, uri: str | None, memory_gb: float | None = None) -> Store:
    """Each driver is imported only where it is used."""
    known = _remembered(file := folder / _FILE_NAME)
    if known and not uri and (folder / "graph.lbug").exists():
        raise StoreError(
            f"{folder} was last used with Neo4j at {known.neo4j}, and also holds graph.lbug. "
            f"Add --neo4j or, to use the embedded graph, delete {_FILE_NAME}."
        )
    if not (address := uri or (known and known.neo4j)):
        from graphfnd.store.embedded import EmbeddedStore

        return EmbeddedStore(folder, memory_gb)
    from graphfnd.store.server import ServerStore

    database = os.environ.get("NEO4J_DATABASE") or (known.database if known and not uri else None)

    def remember() -> None:
        if _remembered(file) != (server := _Server(_FORMAT_VERSION, address, database)):
            write_text(file, msgspec.json.encode(server).decode())

    return ServerStore(address, database, remember)


def _remembered(file: Path) -> _Server | None:
    try:
        server = msgspec.json.decode(file.read_bytes(), type=_Server)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        raise StoreError(f"{file} is damaged. Delete it, and give the address with --neo4j once.") from None
    check_version(server.version, str(file), _FORMAT_VERSION)
    return server
