"""Which engine holds a project's graph. A project on Neo4j remembers it, so that no run starts an embedded one."""

import json
from pathlib import Path

from graphfnd.errors import StoreError
from graphfnd.files import write_text
from graphfnd.store.base import Store, check_version

_FILE_NAME, _FORMAT_VERSION = "engine.json", 1


def is_known(folder: Path) -> bool:
    return (folder / _FILE_NAME).exists() or (folder / "graph.lbug").exists()


def choose(folder: Path, uri: str | None) -> Store:
    """Each driver is imported only where it is used."""
    remembered = _remembered(file := folder / _FILE_NAME)
    if remembered and not uri and (folder / "graph.lbug").exists():
        raise StoreError(
            f"{folder} was last used with Neo4j at {remembered}, and also holds graph.lbug. "
            f"Add --neo4j or, to use the embedded graph, delete {_FILE_NAME}."
        )
    if not (address := uri or remembered):
        from graphfnd.store.embedded import EmbeddedStore

        return EmbeddedStore(folder)
    from graphfnd.store.server import ServerStore

    def remember() -> None:
        if _remembered(file) != address:
            write_text(file, json.dumps({"version": _FORMAT_VERSION, "neo4j": address}))

    return ServerStore(address, remember)


def _remembered(file: Path) -> str | None:
    try:
        content = json.loads(file.read_bytes())
        check_version(content["version"], str(file), _FORMAT_VERSION)
        return content["neo4j"]
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise StoreError(f"{file} is damaged. Delete it, and give the address with --neo4j once.") from None
