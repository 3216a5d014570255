"""A table that rates news sites."""

from collections.abc import Iterator

import polars as pl

from graphfnd import links
from graphfnd.errors import InputError
from graphfnd.ingest.found import Reference
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables import finding
from graphfnd.ingest.tables.header import LINE, Shape, Wanted
from graphfnd.ingest.tables.table import optional
from graphfnd.records import FLOAT, SOURCES, TEXT, conform

TABLE = Shape(("host", "quality"), [("host",), ("quality",)], dict.fromkeys(("domain", "site", "url"), "host"))

_QUALITY = optional("quality").str.replace(",", ".", literal=True).cast(FLOAT, strict=False)


def sources(folder: Folder, source: Source) -> Iterator[Reference]:
    for table in finding.tables(folder, Wanted([TABLE]), source):
        if beyond := table.first(~_QUALITY.is_between(0, 1), "quality"):
            raise InputError(f"{beyond[0]}: the quality {beyond[1]} is not from 0 (worst) to 1. Rescale the column.")
        for rows in table.parts():
            hosts = pl.Series([links.canonical(host or "") for host in rows["host"]], dtype=TEXT)
            rows = rows.with_columns(host=hosts, quality=_QUALITY, given=optional("quality")).drop_nulls("given")
            for line in rows.filter(pl.col("quality").is_null())[LINE]:
                source.reject(table.place(line), "the quality is not a number from 0 to 1")
            # Published lists also rate sections of sites, and pages on platforms.
            rows, is_site = rows.drop_nulls("quality"), ~pl.col("host").str.contains("[/?#:]").fill_null(True)
            if len(others := rows.filter(~is_site)[LINE]):
                source.note(f"Left out {len(others):,} rows that name no whole site, such as {table.place(others[0])}.")
            if len(others) < rows.height:
                yield Reference("sources", conform(rows.filter(is_site), SOURCES))
