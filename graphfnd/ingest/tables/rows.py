"""Rows of cells, one at a time, into frames. This is where a row that does not fit its header is named."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import islice
from typing import Any, TypeAlias

import polars as pl

from graphfnd.ingest.tables.header import LINE, ROWS_PER_FRAME
from graphfnd.records import INT, TEXT

Reject: TypeAlias = Callable[[int, str], None]  # a line, and why

_IDS = ("id", "news_id", "user_id")


def framed(rows: Iterator[Sequence[Any]], names: Iterable[str]) -> Iterator[pl.DataFrame]:
    """Each row starts with its line."""
    while chunk := list(islice(rows, ROWS_PER_FRAME)):
        yield pl.DataFrame(chunk, schema={LINE: INT} | dict.fromkeys(names, TEXT), orient="row")


def fitting(
    rows: Iterable[tuple[int, Sequence[Any]]], width: int, places: Mapping[str, int], reject: Reject
) -> Iterator[Sequence[Any]]:
    """Some programs leave out a row's last empty cells. A short row is taken for one of those only if it has
    ids like the whole rows' do; otherwise it is the rest of a text that held a line break."""
    ids, wordy = [places[name] for name in _IDS if name in places], set[int]()

    def is_id(cells: Sequence[Any], place: int) -> bool:
        cell = cells[place].strip() if place < len(cells) else ""
        return bool(re.fullmatch(r"\S+" if place in wordy else r"\S*\d\S*", cell))

    for line, cells in rows:
        if len(cells) == width:
            wordy.update(place for place in ids if cells[place] and cells[place].isalpha())
        elif not (filled := [place for place, cell in enumerate(cells) if cell and cell.strip()]):
            continue
        elif (
            filled[-1] >= width
            or len(cells) == 1
            or (len(cells) < width and not (ids and all(is_id(cells, place) for place in ids)))
        ):
            reject(line, f"{len(cells)} fields under a header of {width}; check its quotes, separators and line breaks")
            continue
        else:
            cells = [*cells, *[None] * width]
        yield (line, *[cells[place] for place in places.values()])


def as_text(cell: Any) -> str | None:
    if isinstance(cell, str):
        # JSON can hold half an emoji, which no other format can.
        return cell if cell.isascii() else cell.encode(errors="replace").decode()
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, int | float) and abs(cell) >= 1e15:
        return f"{cell:.15E}"  # A spreadsheet keeps 15 digits, whatever it shows.
    return None if cell is None else str(cell)
