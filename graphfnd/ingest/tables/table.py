"""A table held on disk as text columns, so that it can be checked whole and then read in bounded parts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from graphfnd.errors import InputError
from graphfnd.ingest.request import Options
from graphfnd.ingest.source import Source
from graphfnd.ingest.tables.cells import LINE, Cells, RawQuotesError
from graphfnd.progress import track
from graphfnd.scratch import Part, Pile, pile

# How other programs write "no value".
ABSENT = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n", "-"]
_ABSENT_IN_ANY_CASE = ["".join(cased) for word in ABSENT for cased in product(*zip(word, word.upper(), strict=True))]
ROUNDED = r"^\d([.,]\d+[eE]\+?|[eE]\+)\d+$|^\d{16,}[.,]0+$"
_PADDED = r"^[1-9]\d{14}0{3,}$"


@dataclass(frozen=True)
class Table:
    path: Path
    found: set[str]
    ignored: list[str]
    files: list[Part]
    is_empty: bool  # a header with no rows, as a quiet day's export is

    def parts(self) -> Iterator[pl.DataFrame]:
        return (part.read() for part in self.files)

    def first(self, condition: pl.Expr, column: str) -> tuple[str, str] | None:
        """The place and value of the first row that meets `condition`."""
        for part in self.files if column in self.found else []:
            hits = pl.scan_parquet(part.file, glob=False).filter(condition).select(LINE, column).head(1).collect()
            for line, value in hits.rows():
                return self.place(line), value
        return None

    def place(self, line: int) -> str:
        return place(self.path, line)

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


def place(path: Path, line: int | str) -> str:
    return f"{path}, {'row' if path.suffix.lower() in ('.xlsx', '.parquet') else 'line'} {line}"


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


@contextmanager
def open_table(
    path: Path,
    wanted: Sequence[str],
    required: Sequence[str],
    options: Options,
    reject: Callable[[str, str], None],
) -> Iterator[Table]:
    """Cells are trimmed, an empty one is null, and empty rows are gone."""
    with pile() as disk:
        misfits: list[tuple[int, str]] = []
        cells = Cells(path, wanted, required, options, lambda line, reason: misfits.append((line, reason)))
        try:
            files = _set_down(cells, disk)
        except RawQuotesError:
            misfits.clear()
            cells.raw_quotes = True
            files = _set_down(cells, disk)
        for line, reason in misfits:
            reject(place(path, line), reason)
        yield Table(path, cells.found, cells.ignored, files, is_empty=not files and not misfits)


def read_rows(path: Path, columns: Sequence[str], source: Source) -> list[tuple[Any, ...]]:
    """One of a data set's small tables. A row needs its first column; a broken file is reported and skipped."""
    try:
        with open_table(path, columns, columns, source.options, source.reject) as table:
            return [row for part in table.parts() for row in part.drop_nulls(columns[0]).select(columns).rows()]
    except InputError as error:
        source.reject(path, source.shown(str(error)))
        return []


def _set_down(cells: Cells, disk: Pile) -> list[Part]:
    files = []
    for rows in track(cells.frames(), f"Reading {cells.path.name}", "parts"):
        trimmed = rows.with_columns(
            cs.string().str.replace_all("\r\n", "\n", literal=True).str.strip_chars().replace("", None)
        )
        if (filled := trimmed.filter(pl.any_horizontal(cs.string().is_not_null()))).height:
            files.append(disk.add(filled))
    return files
