"""CSV and its kin. polars reads each block that is regular. From the first that is not, the csv module goes on,
since it can name the bad line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import polars as pl

from graphfnd.errors import InputError
from graphfnd.ingest.limits import MAX_FIELD_CHARACTERS
from graphfnd.ingest.tables.header import LINE, ROWS_ABOVE_HEADER, Header, numbered
from graphfnd.ingest.tables.rows import Reject, fitting, framed

_SEPARATORS = ",\t;|"
_BLOCK_CHARACTERS = 8_000_000
_WIDEST_REGULAR = 200  # columns; the pattern that checks a block grows with them


class RawQuotesError(InputError):
    """A tab-separated file whose quotes are plain characters, as database dumps write them."""


def frames(file: Path, header: Header, reject: Reject, raw_quotes: bool = False) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    with file.open(encoding=header.options.encoding, newline="") as text:
        above, separator, names = _find_header(text, header)
        places = header.settle(names)
        text.seek(0)
        pads = f"{separator} " in ["", *(text.readline(1 << 20) for _ in range(above))][-1]
        line = above + 1
        while block := _block(text):
            if (rows := _regular(block, separator, len(names))) is None:
                split = _split(
                    chain(io.StringIO(block, newline=""), text), line, separator, pads, raw_quotes, header.path
                )
                yield from framed(fitting(split, len(names), places, reject), places)
                return
            lines, breaks = block.count("\n"), pl.lit(0)
            if lines > rows.height:
                breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cum_sum().shift(fill_value=0)
            numbers = (line + pl.int_range(pl.len()) + breaks).cast(pl.Int64).alias(LINE)
            yield rows.select(numbers, *(pl.nth(place).alias(name) for name, place in places.items()))
            line += lines


def _find_header(text: TextIO, header: Header) -> tuple[int, str, list[str]]:
    """The number of lines up to and with it, the separator, and its names."""
    lines = list(islice(iter(lambda: text.readline(1 << 20), ""), ROWS_ABOVE_HEADER))
    if "\0" in "".join(lines[:1]):
        raise UnicodeError
    # A title above the header may hold a stray quote, so each line is split on its own.
    rows = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for number, line in enumerate(lines, 1)
        for separator in _SEPARATORS
    ]
    if not header.options.header:
        widths = {mark: [len(cells) for _, own, cells in rows if own == mark and cells] or [0] for mark in _SEPARATORS}
        # The separator is the one that most often gives the same number of cells, a tab before any other.
        width = {mark: max(set(found), key=found.count) for mark, found in widths.items()}
        mark = max("\t,;|", key=lambda mark: widths[mark].count(width[mark]) * (width[mark] > 1))
        return 0, mark, numbered(width[mark])
    for least in (2, 1):
        if found := next((row for row in rows if header.fit(row[2]) >= least), None):
            return found
    raise header.missing(max((cells for number, _, cells in rows if number <= 3), key=len, default=[]))


def _block(text: TextIO) -> str:
    """Whole lines, which end outside quotes if those are regular."""
    parts = [text.read(_BLOCK_CHARACTERS) + text.readline()]
    quotes, size = parts[0].count('"'), len(parts[0])
    while quotes % 2 and size <= MAX_FIELD_CHARACTERS and (more := text.readline()):
        parts.append(more)
        quotes, size = quotes + more.count('"'), size + len(more)
    return "".join(parts)


def _regular(block: str, separator: str, width: int) -> pl.DataFrame | None:
    """Its rows, if each has `width` cells and every quote is where RFC 4180 has it. polars would pad a short one."""
    if not 1 < width <= _WIDEST_REGULAR or len(block) > MAX_FIELD_CHARACTERS or block.startswith("\ufeff"):
        return None
    mark = re.escape(separator).replace("\\\t", r"\t")
    cell = rf'(?:[^"{mark}\r\n]*|"(?:[^"]|"")*")'
    row = rf"{cell}(?:{mark}{cell}){{{width - 1}}}"
    if not pl.Series([block]).str.contains(rf"\A(?:{row}\r?\n)*(?:{row})?\z").item():
        return None
    return pl.read_csv(block.encode(), has_header=False, separator=separator, infer_schema=False)


def _split(
    lines: Iterable[str], first: int, separator: str, pads: bool, raw_quotes: bool, path: Path
) -> Iterator[tuple[int, Sequence[str]]]:
    reader, line = (
        csv.reader(
            lines,
            delimiter=separator,
            strict=True,
            skipinitialspace=pads,
            quoting=csv.QUOTE_NONE if raw_quotes else csv.QUOTE_MINIMAL,
        ),
        first,
    )
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a field of over {MAX_FIELD_CHARACTERS:,} characters. Shorten it, or close its quote"
            raise InputError(f"{path}, line {line}: {cause}.") from None
        kind = RawQuotesError if separator == "\t" and not raw_quotes else InputError
        raise kind(f"{path}, line {line}: a quote is not closed. Write a quote inside a field twice.") from None
