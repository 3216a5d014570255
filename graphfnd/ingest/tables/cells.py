"""From a CSV, TSV, JSON Lines, Parquet or xlsx file to frames of text, each row with its line number."""

import csv
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import InputError, first_line, require_known
from graphfnd.ingest.archives import check_expansion
from graphfnd.ingest.limits import MAX_COLUMNS, MAX_FIELD_CHARACTERS
from graphfnd.ingest.request import Options
from graphfnd.records import INT, TEXT

SUFFIXES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".xlsx")
LINE = "#line"

_ROWS_PER_FRAME = 100_000
_ROWS_ABOVE_HEADER = 50
_SEPARATORS = ",\t;|"

_Row = tuple[int, Sequence[Any]]


def plain_name(name: object) -> str:
    """`News ID`, `news-id` and `newsId` are all `newsid`."""
    return re.sub(r"[\W_]+", "", str(name or "")).casefold()


@dataclass
class Cells:
    path: Path
    wanted: Sequence[str]
    required: Sequence[str]
    options: Options
    reject: Callable[[int, str], None]

    def __post_init__(self) -> None:
        theirs = {name: self.options.columns.get(name, name) for name in self.wanted}
        self._ours = {plain_name(column): name for name, column in theirs.items()}
        self._ours |= {plain_name(theirs[name]): name for name in self.wanted if name in self.options.columns}
        self.found: set[str] = set()
        self.ignored: list[str] = []
        self.raw_quotes = False
        self.sheet = ""  # the one that was read

    def frames(self) -> Iterator[pl.DataFrame]:
        suffix = self.path.suffix.lower()
        try:
            if suffix == ".parquet":
                yield from self._parquet()
            elif suffix in (".jsonl", ".ndjson"):
                yield from self._framed(self._json_lines())
            elif suffix in (".xls", ".ods", ".json", ".gz"):
                raise InputError(f"{self.path} is in a format not read here. Save it as CSV, JSON Lines or xlsx.")
            else:
                yield from self._framed(self._xlsx() if suffix == ".xlsx" else self._delimited())
        except UnicodeError:
            raise InputError(
                f"{self.path} is not {self.options.encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, "
                "or name its encoding with --encoding (such as cp1252, utf-16 or gb18030)."
            ) from None
        except LookupError as error:
            raise InputError(f"Cannot read {self.path}: {first_line(error)}.") from None

    def _framed(self, rows: Iterator[Sequence[Any]]) -> Iterator[pl.DataFrame]:
        schema = {LINE: INT} | dict.fromkeys(self.wanted, TEXT)
        while chunk := list(islice(rows, _ROWS_PER_FRAME)):
            yield pl.DataFrame(chunk, schema=schema, orient="row")

    def _is_header(self, cells: Iterable[Any]) -> bool:
        return set(self.required) <= {self._ours.get(plain_name(cell)) for cell in cells}

    def _positions(self, header: Sequence[Any]) -> dict[str, int]:
        if not self._is_header(header):
            raise self._no_header(header)
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{self.path} has over {MAX_COLUMNS:,} columns. Remove those not needed.")
        names = [self._ours.get(plain_name(cell)) for cell in header]
        for name in filter(None, names):
            if names.count(name) > 1:
                raise InputError(f"{self.path} has two columns called {name}. Rename or remove one.")
        self.found |= set(filter(None, names))
        unknown = [str(cell) for cell, name in zip(header, names, strict=True) if plain_name(cell) and not name]
        self.ignored += [name for name in unknown if name not in self.ignored]
        return {name: position for position, name in enumerate(names) if name}

    def _no_header(self, seen: Sequence[Any]) -> InputError:
        present = {self._ours.get(plain_name(cell)) for cell in seen}
        missing = next((name for name in self.required if name not in present), self.required[0])
        listed = ", ".join(str(cell)[:30] for cell in seen[:12] if cell)
        if not listed:
            return InputError(f"{self.path} is empty. It needs a header with {', '.join(self.required)}.")
        return InputError(
            f"{self.path} has no column called {self.options.columns.get(missing, missing)} (found: {listed!r}). "
            f"Rename one, or add --column {missing}=NAME."
        )

    def _below_header(self, rows: Iterator[_Row], header: Sequence[Any]) -> Iterator[Sequence[Any]]:
        positions, width = self._positions(header), len(header)
        pick = itemgetter(-1, *(positions.get(name, -2) for name in self.wanted))
        for line, cells in rows:
            if len(cells) != width:
                filled = [place for place, cell in enumerate(cells) if cell and cell.strip()]
                if not filled:
                    continue
                if filled[-1] >= width or len(cells) == 1:
                    self.reject(
                        line,
                        f"{len(cells)} fields under a header of {width}; check its quotes and separators",
                    )
                    continue
                cells = [*cells, *[None] * (width - len(cells))]
            if cells != header:
                yield pick([*cells, None, line])

    def _delimited(self) -> Iterator[Sequence[Any]]:
        csv.field_size_limit(MAX_FIELD_CHARACTERS)
        widest: Sequence[str] = []
        for separator in _SEPARATORS:
            with self.path.open(encoding=self.options.encoding, newline="") as file:
                # A title above the header may hold a stray quote, so each line is split on its own.
                for skipped, line in enumerate(islice(iter(lambda: file.readline(1 << 20), ""), _ROWS_ABOVE_HEADER), 1):
                    if "\0" in line:
                        raise UnicodeError
                    header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                    if self._is_header(header) and (len(header) > 1 or len(self.required) == 1):
                        yield from self._below_header(self._split(file, separator, skipped, line), header)
                        return
                    widest = header if len(header) > len(widest) and skipped <= 3 else widest
        raise self._no_header(widest)

    def _split(self, lines: Iterable[str], separator: str, skipped: int, header: str) -> Iterator[_Row]:
        reader = csv.reader(
            lines,
            delimiter=separator,
            strict=True,
            skipinitialspace=f"{separator} " in header,
            quoting=csv.QUOTE_NONE if self.raw_quotes else csv.QUOTE_MINIMAL,
        )
        line = skipped + 1
        try:
            for cells in reader:
                yield line, cells
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                cause = f"a field of over {MAX_FIELD_CHARACTERS:,} characters. Shorten it, or close its quote"
                raise InputError(f"{self.path}, line {line}: {cause}.") from None
            kind = RawQuotesError if separator == "\t" and not self.raw_quotes else InputError
            raise kind(
                f"{self.path}, line {line}: a quote is not closed. Write a quote inside a field twice."
            ) from None

    def _json_lines(self) -> Iterator[Sequence[Any]]:
        # Numbers stay as written, so that long ids survive.
        decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
        layouts: dict[tuple[str, ...], dict[str, int]] = {}
        unusable: Sequence[str] = []
        with self.path.open(encoding=self.options.encoding) as file:
            for line, text in enumerate(file, 1):
                if not text.strip():
                    continue
                try:
                    row = decode(text)
                    names, cells = tuple(row.keys()), list(row.values())
                except (ValueError, AttributeError, RecursionError):
                    self.reject(line, "not one JSON object, or nested too deeply; write one flat object a line")
                    continue
                if names not in layouts and self._is_header(names):
                    layouts[names] = self._positions(names)
                if (positions := layouts.get(names)) is None:
                    unusable = names
                    self.reject(line, f"needs {' and '.join(self.required)}")
                else:
                    yield (
                        line,
                        *[_as_text(cells[positions[name]]) if name in positions else None for name in self.wanted],
                    )
        if not layouts and unusable:
            raise self._no_header(unusable)

    def _xlsx(self) -> Iterator[Sequence[Any]]:
        import openpyxl

        try:
            with zipfile.ZipFile(self.path) as packed:
                check_expansion(self.path, packed)
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(self.path, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
            raise InputError(f"{self.path} is not a readable xlsx workbook. Save it again, or as CSV.") from None
        if self.options.sheet:
            require_known(f"sheet in {self.path} called", self.options.sheet, book.sheetnames)
        matches = {}
        widest: Sequence[Any] = []
        for sheet in [book[self.options.sheet]] if self.options.sheet else book.worksheets:
            sheet.reset_dimensions()  # Some programs state a wrong size.
            rows = ((line, list(map(_as_text, cells))) for line, cells in enumerate(sheet.values, 1))
            for _, cells in islice(rows, _ROWS_ABOVE_HEADER):
                if self._is_header(cells):
                    matches[sheet.title] = (rows, cells)
                    break
                widest = cells if len(cells) > len(widest) else widest
        try:
            if len(matches) > 1:
                raise InputError(f"{self.path} has several sheets that fit ({', '.join(matches)}). Add --sheet NAME.")
            if not matches:
                raise self._no_header(widest)
            self.sheet, found = matches.popitem()
            yield from self._below_header(*found)
        finally:
            book.close()

    def _parquet(self) -> Iterator[pl.DataFrame]:
        import pyarrow as pa
        from pyarrow import parquet

        try:
            with parquet.ParquetFile(self.path) as file:
                header = file.schema_arrow.names
                columns = {header[position]: name for name, position in self._positions(header).items()}
                first = 1
                for batch in file.iter_batches(_ROWS_PER_FRAME, columns=list(columns)):
                    rows = pl.DataFrame(batch).rename(columns).cast(TEXT)
                    cells = (pl.col(name) if name in rows else pl.lit(None, TEXT).alias(name) for name in self.wanted)
                    yield rows.select(pl.int_range(first, first + rows.height).alias(LINE), *cells)
                    first += rows.height
        except (pa.ArrowException, pl.exceptions.PolarsError) as error:
            raise InputError(
                f"{self.path} is not a flat Parquet table ({first_line(error)}). Export it again."
            ) from None


class RawQuotesError(InputError):
    """A tab-separated file whose quotes are plain characters, as database dumps write them."""


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, str):
        # JSON can hold half an emoji, which no other format can.
        return cell if cell.isascii() else cell.encode(errors="replace").decode()
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, int | float) and abs(cell) >= 1e15:
        return f"{cell:.15E}"  # A spreadsheet keeps 15 digits, whatever it shows.
    return None if cell is None else str(cell)
