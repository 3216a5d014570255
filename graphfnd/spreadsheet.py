"""CSV that a spreadsheet opens without running any of it."""

import json

import polars as pl
import polars.selectors as cs


def as_csv(rows: pl.DataFrame) -> str:
    """A text cell that starts like a formula gets an apostrophe before it, which `label` and `ingest` take off ids."""
    nested = [name for name, kind in rows.schema.items() if kind.is_nested() or kind == pl.Object]
    flat = rows.with_columns(pl.Series(name, [_json(cell) for cell in rows[name].to_list()]) for name in nested)
    names = pl.Series(flat.columns, dtype=pl.String).to_frame("name").select(_inert(pl.col("name")))["name"]
    return flat.with_columns(_inert(cs.string())).rename(dict(zip(flat.columns, names, strict=True))).write_csv()


def _inert(cells: pl.Expr) -> pl.Expr:
    return cells.str.replace(r"^('*\s*[=+\-@]|[\t\r])", "'$1")


def _json(cell: object) -> str:
    return json.dumps(cell, ensure_ascii=False, default=str)
