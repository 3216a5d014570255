"""Tables whose cells have types: xlsx and Parquet."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from graphfnd.errors import InputError, first_line, require_known
from graphfnd.ingest.archives import check_expansion
from graphfnd.ingest.tables.header import LINE, ROWS_ABOVE_HEADER, ROWS_PER_FRAME, Header, numbered
from graphfnd.ingest.tables.rows import as_text, framed
from graphfnd.records import TEXT


def workbook(file: Path, header: Header) -> Iterator[pl.DataFrame]:
    import openpyxl

    try:
        with zipfile.ZipFile(file) as packed:
            check_expansion(file, packed)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"{header.path} is not a readable xlsx workbook. Save it again, or as CSV.") from None
    try:
        if wanted := header.options.sheet:
            require_known(f"sheet in {header.path} called", wanted, book.sheetnames)
        found = {sheet.title: _below_header(sheet, header) for sheet in ([book[wanted]] if wanted else book.worksheets)}
        best = min(2, max(header.fit(names) for names, _ in found.values()))
        if len(fitting := [title for title, (names, _) in found.items() if header.fit(names) >= best]) > 1 and best:
            raise InputError(f"{header.path} has several sheets that fit ({', '.join(fitting)}). Add --sheet NAME.")
        header.sheet = max(fitting, key=lambda title: len(found[title][0]))
        names, rows = found[header.sheet]
        places = header.settle(names)
        picked = ((line, *[cells[at] if at < len(cells) else None for at in places.values()]) for line, cells in rows)
        yield from framed(picked, places)
    finally:
        book.close()


def _below_header(sheet: Any, header: Header) -> tuple[Sequence[Any], Iterator[tuple[int, Sequence[Any]]]]:
    """The row most like a header, and those after it."""
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows = ((line, list(map(as_text, cells))) for line, cells in enumerate(sheet.values, 1))
    first = list(islice(rows, ROWS_ABOVE_HEADER))
    if not header.options.header:
        return numbered(max((len(cells) for _, cells in first), default=0)), chain(first, rows)
    line, names = max(
        first, key=lambda row: (fit := min(2, header.fit(row[1])), 0 if fit else len(row[1])), default=(0, [])
    )
    return names, chain(first[line:], rows)


def parquet(file: Path, header: Header) -> Iterator[pl.DataFrame]:
    try:
        table = pl.scan_parquet(file, glob=False)
        while table.select(cs.struct()).collect_schema():
            table = table.unnest(cs.struct(), separator=".")
        kinds = list(table.collect_schema().dtypes())
        cells = [
            (
                "[" + pl.nth(at).cast(pl.List(TEXT)).list.join(",") + ",]"
                if kinds[at].is_nested()
                else pl.nth(at).cast(TEXT)
            ).alias(name)
            for name, at in header.settle(table.collect_schema().names()).items()
        ]
        numbered_rows = table.select(cells).with_row_index(LINE, 1).cast({LINE: pl.Int64})
        yield from numbered_rows.collect_batches(chunk_size=ROWS_PER_FRAME)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{header.path} is not a readable Parquet table ({first_line(error)}). Export it again."
        ) from None
