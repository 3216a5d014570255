"""People's verdicts in a plain file, since they cannot be ingested again if the engine's file is lost.

Each line is one call's verdicts, so a line torn by a crash loses only what was never acknowledged.
"""

import json
import os
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import StoreError
from graphfnd.records import VERDICTS, frame
from graphfnd.store.base import check_version

FORMAT_VERSION = 1


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def append(self, verdicts: pl.DataFrame) -> None:
        if verdicts.is_empty():
            return
        line = json.dumps({"version": FORMAT_VERSION, "verdicts": verdicts.drop("added_at").to_dicts()})
        whole = len(self._whole_lines())
        with self.path.open("ab") as file:
            file.truncate(whole)
            file.write(line.encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def read(self) -> pl.DataFrame:
        lines = enumerate(self._whole_lines().splitlines(), 1)
        return frame(VERDICTS, (verdict for number, line in lines for verdict in self._parse(line, number)))

    def last_key(self) -> str | None:
        lines = self._whole_lines().splitlines()
        return self._parse(lines[-1], len(lines))[-1]["key"] if lines else None

    def _whole_lines(self) -> bytes:
        content = self.path.read_bytes() if self.path.exists() else b""
        return content[: content.rfind(b"\n") + 1]

    def _parse(self, line: bytes, number: int) -> list[dict[str, Any]]:
        try:
            entry = json.loads(line)
            check_version(entry["version"], str(self.path), FORMAT_VERSION)
            return entry["verdicts"]
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"{self.path}, line {number} is damaged. Mend or remove that line.") from None
