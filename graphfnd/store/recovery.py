"""Mending the embedded engine's file after a crash or a full disk.

Replaying a log that holds a large COPY crashes the engine, on every later opening too. The log is not
needed: each write ends with a checkpoint before it is acknowledged, so whatever a log still holds was
never promised, and until a checkpoint starts overwriting pages the file is as it was before.
"""

import signal
import subprocess
import sys
from pathlib import Path

_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, 0xC0000005)  # the last is Windows's
_OF_A_WRITE = {".wal", ".shadow", ".checkpoint"}
_REOPEN = """
import sys, ladybug
ladybug.Database(sys.argv[1], throw_on_wal_replay_failure=False, max_db_size=int(sys.argv[2]),
                 buffer_pool_size=int(sys.argv[3])).close()
"""


def leftovers(file: Path) -> list[Path]:
    """The logs, shadow pages and markers of a write that did not end."""
    return [path for path in file.parent.glob(f"{file.name}.*") if _OF_A_WRITE & set(path.suffixes)]


def recover(file: Path, max_db_size: int, buffer_pool_size: int) -> bool:
    """Whether the file is now safe to open."""
    if file.exists() and any(path.suffix == ".shadow" and path.stat().st_size for path in leftovers(file)):
        # The checkpoint may have begun to overwrite pages, and only the engine can finish that. If it had
        # not, the engine replays the log instead, so it runs where its crash does no harm.
        command = [sys.executable, "-P", "-c", _REOPEN, str(file), str(max_db_size), str(buffer_pool_size)]
        status = subprocess.run(command, capture_output=True, check=False).returncode
        if status not in _CRASHES:
            return status == 0 and not leftovers(file)
    for path in leftovers(file):
        path.unlink()
    return True
