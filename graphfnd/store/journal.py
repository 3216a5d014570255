"""People's verdicts and erasures in plain files, since they cannot be ingested again if the engine's file is lost.

Each line of verdicts is one call's, so a line torn by a crash loses only what was never acknowledged.
"""

import json
import os
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import StoreError
from graphfnd.files import write_text
from graphfnd.records import VERDICTS, frame
from graphfnd.store.base import check_version

FORMAT_VERSION = 2


class Journal:
    def __init__(self, folder: Path) -> None:
        self.files = self.path, self._barred = folder / "verdicts.jsonl", folder / "forgotten.json"

    def tombstones(self) -> set[str]:
        return set(self._parse(self._barred.read_bytes(), self._barred, "keys")) if self._barred.exists() else set()

    def bar(self, tombstones: set[str]) -> None:
        if tombstones - (known := self.tombstones()):
            write_text(self._barred, json.dumps({"version": FORMAT_VERSION, "keys": sorted(known | tombstones)}))

    def rewrite(self, verdicts: pl.DataFrame) -> None:
        write_text(self.path, _line(verdicts) if verdicts.height else "")

    def append(self, verdicts: pl.DataFrame) -> None:
        whole = len(self._whole_lines())
        with self.path.open("ab") as file:
            file.truncate(whole)
            file.write(_line(verdicts).encode())
            file.flush()
            os.fsync(file.fileno())

    def read(self) -> pl.DataFrame:
        lines = enumerate(self._whole_lines().splitlines(), 1)
        return frame(
            VERDICTS,
            (verdict for number, line in lines for verdict in self._parse(line, f"{self.path}, line {number}")),
        )

    def last_key(self) -> str | None:
        lines = self._whole_lines().splitlines()
        return self._parse(lines[-1], f"{self.path}, line {len(lines)}")[-1]["key"] if lines else None

    def _whole_lines(self) -> bytes:
        content = self.path.read_bytes() if self.path.exists() else b""
        return content[: content.rfind(b"\n") + 1]

    def _parse(self, line: bytes, place: object, field: str = "verdicts") -> list[Any]:
        try:
            entry = json.loads(line)
            check_version(entry["version"], str(place), FORMAT_VERSION)
            return entry[field]
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"{place} is damaged. Mend or remove it.") from None


def _line(verdicts: pl.DataFrame) -> str:
    return json.dumps({"version": FORMAT_VERSION, "verdicts": verdicts.drop("added_at").to_dicts()}) + "\n"
