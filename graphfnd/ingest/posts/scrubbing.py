"""Which of a file's posts have been forgotten, and a file of JSON without them."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphfnd.ingest import stream
from graphfnd.ingest.posts import reader, registry
from graphfnd.ingest.posts.columns import Columns
from graphfnd.ingest.posts.platform import Author, Json, Platform
from graphfnd.ingest.request import Options

IsGone = Callable[[str, str], bool]  # given user or story, and a key


class Sieve:
    def __init__(self, options: Options, is_gone: IsGone) -> None:
        self._options, self._is_gone = options, is_gone
        self._columns: dict[str, Columns] = {}

    def ids(self, platform: Platform, record: Json) -> set[str]:
        """Those of the record's posts and authors that must go."""
        gone, space = set(), reader.namespace_of(platform, self._options)
        if space not in self._columns:
            self._columns[space] = Columns(space, self._options)
        with suppress(*reader.BROKEN):
            for one in platform.read(record):
                if isinstance(one, Author):
                    named = [("user", f"{space}:{one.id}")]
                else:
                    named = [
                        ("user", f"{space}:{one.user}"),
                        *(("story", key) for key in self._columns[space].keys(one)),
                    ]
                if any(self._is_gone(*pair) for pair in named):
                    gone.add(one.id)
        return gone

    def json(self, path: Path, is_mention: Callable[[bytes], bool]) -> bytes | None:
        """None if nothing goes. A line that cannot be read goes if it `is_mention`."""
        lines, items, has_changed = path.read_bytes().splitlines(keepends=True), [], False
        for unit, number, value in stream.values(path, self._options.encoding):
            kept = self._without(value)
            if unit == "item":
                lines, has_changed = [], has_changed or kept is not value
                items += [] if kept is None else [kept]
            elif kept is not value or (value is None and is_mention(lines[number - 1])):
                lines[number - 1], has_changed = b"" if kept is None else json.dumps(kept).encode() + b"\n", True
        return (b"".join(lines) if lines else json.dumps(items).encode()) if has_changed else None

    def _without(self, value: Any) -> Any:
        """A page loses the items of its lists that name them. If that is not enough, it goes whole."""
        if not (gone := self._all_ids(value)):
            return value
        pruned = _pruned(value, gone)
        return None if self._all_ids(pruned) or not any(registry.recognised(pruned)) else pruned

    def _all_ids(self, value: Any) -> set[str]:
        return {id for found in registry.recognised(value) for id in self.ids(*found)}


def _pruned(value: Any, ids: set[str]) -> Any:
    if isinstance(value, list):
        return [item for item in value if not any(json.dumps(id) in json.dumps(item) for id in ids)]
    return {name: _pruned(inner, ids) for name, inner in value.items()} if isinstance(value, dict) else value
