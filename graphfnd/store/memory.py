"""How much memory the embedded engine may take."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

_LEAST_POOL = 3 << 29
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controller's name in the process's list: cgroup v2 has none, and v1 has a tree for each.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def memory_limits(gigabytes: float | None, size: int | None = None) -> dict[str, Any]:
    """The engine reserves 8 TB of addresses and 80% of the host's memory unless told otherwise. It fills what it gets,
    and opens the slower for it. `size` is the bytes of the graph and of what is to be loaded, where that is known."""
    addresses = 1 << 40
    half = min([psutil.virtual_memory().total, *_group_limits()]) // 2
    pool = int(gigabytes * 2**30) if gigabytes else half if size is None else min(half, _LEAST_POOL + size)
    if sys.platform == "linux" and (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        addresses = 1 << (limit // 4).bit_length() - 1
    return {"max_db_size": addresses, "buffer_pool_size": min(pool, addresses)}


def _group_limits() -> Iterator[int]:
    """Those of a container or a service, and of all that it lies within."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller in _LIMIT_FILES:
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):  # It is not mounted here, or says "max".
                    yield int((_GROUPS / controller / group / _LIMIT_FILES[controller]).read_text())
