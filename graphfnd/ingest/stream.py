"""The values in a JSON file of any size, one at a time: a line each, a list, or one after another."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from graphfnd.errors import InputError
from graphfnd.ingest import compression
from graphfnd.ingest.limits import MAX_RECORD_CHARACTERS

_PIECE = 1 << 20
_BETWEEN = re.compile(r"[\s,\]\[]*")
_decode, _decode_next = msgspec.json.Decoder().decode, json.JSONDecoder().raw_decode


def values(path: Path, encoding: str) -> Iterator[tuple[str, int, Any]]:
    """Each with `line` or `item`, and its number. A broken line gives None. Nothing, if the file is not JSON."""
    with compression.text(path, encoding) as text:
        start = text.read(_PIECE)
    if not re.match(r'[\s\[]*\{\s*"', start):
        return
    with compression.text(path, encoding) as text:
        # An indented object, or a list, does not end with its line.
        is_lines = re.match(r'\s*\{[ \t]*".*(?:\n\s*\{|\s*\Z)', start)
        yield from _lines(text, path) if is_lines else _items(text, path)


def _lines(text: TextIO, path: Path) -> Iterator[tuple[str, int, Any]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS), ""), 1):
        if len(line) == MAX_RECORD_CHARACTERS:
            raise _too_long(f"{path}, line {number}")
        if not line.isspace():
            yield "line", number, _line(line)


def _line(line: str) -> Any:
    try:
        return _decode(line)
    except (ValueError, RecursionError):
        try:
            return json.loads(line)  # Slower, but it takes the half emoji that ends many a cut text.
        except (ValueError, RecursionError):
            return None


def _items(text: TextIO, path: Path) -> Iterator[tuple[str, int, Any]]:
    held, at, number = "", 0, 1
    while True:
        at += len(_BETWEEN.match(held, at)[0])  # type: ignore[index]
        try:
            value, at = _decode_next(held, at)
        except (ValueError, RecursionError):
            if len(held := held[at:]) >= MAX_RECORD_CHARACTERS:
                raise _too_long(f"{path}, item {number}") from None
            if more := text.read(max(_PIECE, len(held))):
                held, at = held + more, 0
                continue
            if held:
                raise InputError(f"{path}, item {number}: not JSON, or cut short. Export it again.") from None
            return
        yield "item", number, value
        number += 1


def _too_long(place: str) -> InputError:
    return InputError(f"{place}: broken, or over {MAX_RECORD_CHARACTERS:,} characters long. Save one post a line.")
