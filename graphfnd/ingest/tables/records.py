"""Tables in JSON: an object a line, a list of objects, or an object a file."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import InputError
from graphfnd.ingest.limits import MAX_FILE_BYTES
from graphfnd.ingest.tables.header import Header, plain_name
from graphfnd.ingest.tables.rows import Reject, as_text, framed

# Numbers stay as written, so that long ids survive.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
_RECORDS_SAMPLED = 1000


def is_json(file: Path) -> bool:
    """For a file whose name does not say, as Reddit's dumps' do not."""
    with file.open("rb") as content:
        return bool(re.match(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', content.read(1 << 10)))


def lines(file: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    with file.open(encoding=encoding) as text:
        for number, line in enumerate(text, 1):
            if line.strip():
                try:
                    yield number, _decode(line)
                except (ValueError, RecursionError):
                    yield number, None


def document(file: Path, shown: Path, encoding: str) -> Any:
    """None for a file that turns out to hold an object a line."""
    with file.open(encoding=encoding) as text:
        try:
            if isinstance(_decode(text.readline(1 << 24)), dict) and text.read(1 << 10).strip():
                return None
        except (json.JSONDecodeError, RecursionError):
            pass
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{shown} is larger than {MAX_FILE_BYTES >> 20} MB. Save it as JSON Lines.")
    try:
        return _decode(file.read_text(encoding=encoding))
    except json.JSONDecodeError as error:
        raise InputError(f"{shown}, line {error.lineno}: not JSON ({error.msg}). Export it again.") from None
    except RecursionError:
        raise InputError(f"{shown} is nested too deeply. Export it flatter.") from None


def listed(content: Any, header: Header) -> list[Any] | None:
    """The objects of a list, of a wrapper round one, or of pandas' column by column. None for a single object."""
    if not isinstance(content, dict):
        return content if isinstance(content, list) else [content]
    values, is_one = list(content.values()), header.fit(names(content, header))
    if is_one and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        return [{name: column[row] for name, column in content.items()} for row in values[0]]
    lists = [value for value in values if value and isinstance(value, list) and isinstance(value[0], dict)]
    fitting = [items for items in lists if header.fit(names(items[0], header)) > is_one]
    return fitting[0] if len(fitting) == 1 and is_one < 2 else None


def frames(records: Iterable[tuple[int, Any]], header: Header, reject: Reject) -> Iterator[pl.DataFrame]:
    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, record in records:
            if isinstance(record, dict):
                yield number, _flat(record, header)
            else:
                reject(number, "not one JSON object, or nested too deeply")

    first = list(islice(rest := objects(), _RECORDS_SAMPLED))
    if not first:
        header.shape = header.shapes[-1]
        return
    seen = list({plain_name(name): name for _, record in first for name in record}.values())
    if not header.fit(seen):
        inner = [f"{name}.{key}" for name, value in first[0][1].items() if isinstance(value, dict) for key in value]
        raise header.missing([*inner, *seen], may_lack_header=False)
    header.settle(seen)
    layouts: dict[tuple[str, ...], dict[str, int]] = {}

    def rows() -> Iterator[Sequence[Any]]:
        for number, record in chain(first, rest):
            if (places := layouts.get(keys := tuple(record))) is None:
                places = layouts[keys] = header.locate(keys)
            if record and not places:
                reject(number, f"it has none of the fields {', '.join(header.theirs.values())}")
                continue
            values = list(record.values())
            cells = [values[places[name]] if name in places else None for name in header.shape.columns]
            for name, cell in zip(header.shape.columns, cells, strict=True):
                if isinstance(cell, dict) and cell:
                    theirs = f"{keys[places[name]]}.{next(iter(cell))}"
                    raise InputError(
                        f"In {header.path}, the {name} is an object. Name its field, as in --column {name}={theirs}."
                    )
            yield (number, *map(_text, cells))

    yield from framed(rows(), header.shape.columns)


def names(record: dict[str, Any], header: Header) -> list[str]:
    return list(_flat(record, header))


def _text(cell: Any) -> str | None:
    return as_text(json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else None if cell == {} else cell)


def _flat(record: dict[str, Any], header: Header) -> dict[str, Any]:
    """With each nested field that a mapping names, such as `data.text`."""
    for path in header.options.columns.values():
        if "." in path and path not in record and (value := _nested(record, path.split("."))) is not None:
            record = record | {path: value}
    return record


def _nested(value: Any, steps: list[str]) -> Any:
    if not steps:
        return value
    if isinstance(value, dict):
        key = (
            steps[0]
            if steps[0] in value
            else next((key for key in value if plain_name(key) == plain_name(steps[0])), None)
        )
        return _nested(value.get(key), steps[1:])
    if isinstance(value, list) and steps[0].isdecimal():
        return _nested(value[int(steps[0])], steps[1:]) if int(steps[0]) < len(value) else None
    return [_nested(item, steps) for item in value] if isinstance(value, list) else None
