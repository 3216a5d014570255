"""A table held as text columns, so that it can be checked whole and then read in bounded parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from graphfnd.errors import InputError, first_line
from graphfnd.ingest import compression
from graphfnd.ingest.request import Options
from graphfnd.ingest.source import Source
from graphfnd.ingest.tables import delimited, records, sheets
from graphfnd.ingest.tables.header import LINE, Header, Shape, Wanted
from graphfnd.ingest.tables.rows import Reject
from graphfnd.progress import track
from graphfnd.records import INT, TEXT, conform
from graphfnd.scratch import Pile, pile

SUFFIXES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_BYTES_IN_MEMORY = 256 << 20

# How other programs write "no value".
ABSENT = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n", "-"]
_ABSENT_IN_ANY_CASE = ["".join(cased) for word in ABSENT for cased in product(*zip(word, word.upper(), strict=True))]
ROUNDED = r"^\d([.,]\d+[eE]\+?|[eE]\+)\d+$|^\d{16,}[.,]0+$"
_PADDED = r"^[1-9]\d{14}0{3,}$"


@dataclass
class Table:
    """Cells are trimmed, an empty one is null, and empty rows are gone."""

    header: Header
    unit: str = "line"  # what LINE counts
    files: Sequence[Path] = ()  # where each row is a file
    is_empty: bool = True  # a header with no rows, as a quiet day's export is
    _parts: list[pl.LazyFrame] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return self.header.path

    @property
    def folder(self) -> Path:
        return self.path if self.files else self.path.parent

    @property
    def shape(self) -> Shape:
        return self.header.shape

    @property
    def found(self) -> set[str]:
        return set(self.header.theirs)

    def parts(self) -> Iterator[pl.DataFrame]:
        return (part.collect() for part in self._parts)

    def first(self, condition: pl.Expr, column: str) -> tuple[str, str] | None:
        """The place and value of the first row that meets `condition`."""
        for line, value in self._query(column, lambda rows: rows.filter(condition).select(LINE, column).head(1)):
            return self.place(line), value
        return None

    def distinct(self, values: pl.Expr, column: str) -> set[str]:
        return {value for (value,) in self._query(column, lambda rows: rows.select(values.drop_nulls().unique()))}

    def count(self, condition: pl.Expr, column: str) -> int:
        return sum(count for (count,) in self._query(column, lambda rows: rows.select(condition.sum())))

    def place(self, line: int) -> str:
        return str(self.files[line - 1]) if self.files else f"{self.path}, {self.unit} {line}"

    def fill(
        self, frames: Callable[[Reject], Iterable[pl.DataFrame]], disk: Pile, reject: Callable[[str, str], None]
    ) -> None:
        misfits, size, self._parts = list[tuple[int, str]](), 0, []
        for given in track(frames(lambda *misfit: misfits.append(misfit)), f"Reading {self.path.name}", "parts"):
            rows = _tidied(given, self.header)
            size += int(rows.estimated_size())
            if rows.height:
                self._parts.append(
                    rows.lazy() if size < _BYTES_IN_MEMORY else pl.scan_parquet(disk.add(rows).file, glob=False)
                )
        for line, reason in misfits:
            reject(self.place(line), reason)
        self.is_empty = not self._parts and not misfits

    def _query(self, column: str, ask: Callable[[pl.LazyFrame], pl.LazyFrame]) -> list[tuple[Any, ...]]:
        return ask(pl.concat(self._parts)).collect().rows() if column in self.found and self._parts else []

    def require_mapped(self, *excused: str) -> None:
        for ours, theirs in self.header.options.columns.items():
            if theirs and ours in self.shape.columns and ours not in (*self.found, *excused):
                raise InputError(f"{self.path} has no column called {theirs}. Check --column {ours}={theirs}.")

    def refuse_rounded(self, column: str) -> None:
        """A spreadsheet keeps 15 digits of a number: it shows 5.5E+17, or pads the rest with zeros."""
        ids = pl.col(column)
        if not self.first(ids.str.contains(f"{ROUNDED}|{_PADDED}"), column):
            return
        hit = self.first(ids.str.contains(ROUNDED), column)
        if not hit and not self.first(ids.str.contains(r"^[1-9]\d{14}0*[1-9]\d*$"), column):
            hit = self.first(ids.str.contains(_PADDED), column)
        if hit:
            raise InputError(
                f"{hit[0]}: a spreadsheet has rounded the {column} {hit[1]}, so its last digits are lost. "
                "Export the table again with that column formatted as text."
            )


def optional(column: str) -> pl.Expr:
    return pl.when(~pl.col(column).is_in(_ABSENT_IN_ANY_CASE)).then(pl.col(column)).alias(column)


def clean_id(column: str) -> pl.Expr:
    """Undo what keeps an id text in a spreadsheet (="007", '=x), and the .0 that pandas adds."""
    return pl.col(column).map_batches(_cleaned, pl.String, is_elementwise=True)


def _cleaned(ids: pl.Series) -> pl.Series:
    if not ids.str.contains_any(["=", "'", ".0"]).any():
        return ids
    unwrapped = ids.str.replace(r'^="(.*)"$', "$1").str.replace(r"^'('*[=+\-@])", "$1")
    return unwrapped.str.replace(r"^(\d{1,15})\.0$", "$1")


def suffix_of(path: Path) -> str:
    """That of its format, under any compression."""
    return Path(compression.inner_name(path)).suffix.lower()


@contextmanager
def open_table(path: Path, wanted: Wanted, options: Options, reject: Callable[[str, str], None]) -> Iterator[Table]:
    if (suffix := suffix_of(path)) in (".xls", ".ods"):
        raise InputError(f"{path} is in a format not read here. Save it as CSV or xlsx.")
    table = Table(header := Header(path, wanted, options), "row" if suffix in (".xlsx", ".parquet") else "line")
    with pile() as disk:
        with decoding(path, options):
            file = compression.plain(path, disk.folder)
            if suffix in (".xlsx", ".parquet"):
                read = sheets.workbook if suffix == ".xlsx" else sheets.parquet
                table.fill(lambda _: read(file, header), disk, reject)
            elif suffix in (".json", ".jsonl", ".ndjson") or (suffix not in SUFFIXES and records.is_json(file)):
                objects: Iterable[tuple[int, Any]] = records.lines(file, options.encoding)
                if (
                    suffix not in (".jsonl", ".ndjson")
                    and (content := records.document(file, path, options.encoding)) is not None
                ):
                    items = records.listed(content, header)
                    objects, table.unit = enumerate([content] if items is None else items, 1), "item"
                table.fill(lambda misfit: records.frames(objects, header, misfit), disk, reject)
            else:
                try:
                    table.fill(lambda misfit: delimited.frames(file, header, misfit), disk, reject)
                except delimited.RawQuotesError:
                    table.fill(lambda misfit: delimited.frames(file, header, misfit, raw_quotes=True), disk, reject)
        yield table


@contextmanager
def open_objects(
    files: Sequence[Path], wanted: Wanted, options: Options, reject: Callable[[str, str], None]
) -> Iterator[Table]:
    """JSON files of one folder, each of which is a row."""
    table = Table(Header(files[0].parent, wanted, options), files=files)
    objects = enumerate((records.document(file, file, options.encoding) for file in files), 1)
    with pile() as disk:
        table.fill(lambda misfit: records.frames(objects, table.header, misfit), disk, reject)
        yield table


def read_rows(path: Path, columns: Sequence[str], source: Source) -> list[tuple[Any, ...]]:
    """One of a data set's small tables. A row needs its first column; a broken file is reported and skipped."""
    wanted = Wanted([Shape(columns, [[name] for name in columns])])
    try:
        with open_table(path, wanted, source.options, source.reject) as table:
            return [row for part in table.parts() for row in part.drop_nulls(columns[0]).select(columns).rows()]
    except InputError as error:
        source.reject(path, source.shown(str(error)))
        return []


@contextmanager
def decoding(path: Path, options: Options) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{path} is not {options.encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, "
            "or name its encoding with --encoding (such as cp1252, utf-16 or gb18030)."
        ) from None
    except LookupError as error:
        raise InputError(f"Cannot read {path}: {first_line(error)}.") from None


def _tidied(rows: pl.DataFrame, header: Header) -> pl.DataFrame:
    """Files that were joined repeat their header."""
    rows = rows.with_columns(cs.string().str.strip_chars().replace("", None))
    if broken := [column.name for column in rows.select(cs.string()) if column.str.contains("\r", literal=True).any()]:
        rows = rows.with_columns(pl.col(broken).str.replace_all("\r\n", "\n", literal=True))
    is_header = pl.all_horizontal(
        header.options.header,
        *(pl.col(name).eq_missing(theirs.strip() or None) for name, theirs in header.theirs.items()),
    )
    rows = rows.filter(pl.any_horizontal(cs.string().is_not_null()), ~is_header)
    return conform(rows, {LINE: INT} | dict.fromkeys(header.shape.columns, TEXT))
