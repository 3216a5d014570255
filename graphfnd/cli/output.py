"""Printing rows as a table, CSV or JSON. Data goes to stdout and everything else to stderr."""

import shutil
import sys
from typing import Any

import click

from graphfnd.cli.common import printable, say

TABLE_ROWS = 20
_PROSE_COLUMNS = {"headline", "text", "question", "detail", "error", "posts", "reason", "checked"}


def show(
    rows: Any,
    form: str,
    limit: int | None = None,
    *,
    hide: tuple[str, ...] = (),
    hide_empty: bool = False,
    cap: int | None = TABLE_ROWS,
) -> None:
    """`rows` is a pandas table or a list of dicts. Only the table form hides columns or stops at `cap` rows."""
    import polars as pl

    from graphfnd.spreadsheet import as_csv

    shown = rows[: cap if limit is None and form == "table" else limit]
    frame = pl.DataFrame(shown, infer_schema_length=None) if isinstance(shown, list) else pl.from_pandas(shown)
    if form == "json":
        show_json(frame.to_dicts())
    elif form == "csv":
        _write(as_csv(frame).encode())
    elif frame.height:
        empty = [column.name for column in frame if hide_empty and not column.count()]
        _table(frame.drop(*hide, *empty, strict=False))
        if frame.height < len(rows) and limit is None:
            say(f"{frame.height} of {len(rows):,} rows. Add --limit N, or --format csv for all.")
    else:
        say("No rows.")


def records(rows: Any) -> list[dict[str, Any]]:
    import polars as pl

    return pl.from_pandas(rows).to_dicts()


def show_json(value: Any) -> None:
    import msgspec

    _write(msgspec.json.format(msgspec.json.encode(value, enc_hook=str)) + b"\n")


def _write(content: bytes) -> None:
    """As UTF-8, whatever the terminal's own encoding."""
    click.echo(content, nl=False)


def _table(frame: Any) -> None:
    from rich.cells import cell_len, set_cell_size

    columns = [[printable(column.name), *map(_cell, column.to_list())] for column in frame]
    widths = [max(map(cell_len, cells)) for cells in columns]
    is_terminal = sys.stdout.isatty()
    room = shutil.get_terminal_size().columns if is_terminal else 160
    prose = sorted(
        (place for place, name in enumerate(frame.columns) if name in _PROSE_COLUMNS), key=widths.__getitem__
    )
    room -= sum(width for place, width in enumerate(widths) if place not in prose) + 2 * len(widths)
    for turn, place in enumerate(prose):
        widths[place] = min(widths[place], max(30, room // (len(prose) - turn)))
        room -= widths[place]
    for number, cells in enumerate(zip(*columns, strict=True)):
        fitted = []
        for cell, width, kind in zip(cells, widths, frame.dtypes, strict=True):
            cut = cell if cell_len(cell) <= width else set_cell_size(cell, width - 1) + "…"
            fitted.append(cut.rjust(width) if kind.is_numeric() else set_cell_size(cut, width))
        line = "  ".join(fitted).rstrip()
        _write(f"{click.style(line, bold=True) if is_terminal and not number else line}\n".encode())


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return printable(str(value))
