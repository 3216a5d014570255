"""Published fact-checks: ClaimReview in JSON, or a table."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from graphfnd.claims import claimreview
from graphfnd.encode import likeness
from graphfnd.ingest import stream
from graphfnd.ingest.found import Reference
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.header import LINE, ROWS_PER_FRAME, Shape, Wanted
from graphfnd.ingest.tables.table import SUFFIXES, clean_id, decoding, open_table, optional, suffix_of
from graphfnd.ingest.tables.times import Clock
from graphfnd.records import FACTCHECKS, TEXT, conform, frame, words_of

TABLE = Shape(("id", "claim", "title", "rating", "url", "publisher", "published_at"), [("claim",)])

_READ = dict.fromkeys((*TABLE.columns, "place"), TEXT)


def factchecks(folder: Folder, source: Source) -> Iterator[Reference]:
    for path in (folder.path / name for name in folder.files):
        if not folder.outright and suffix_of(path) not in (*SUFFIXES, ".jsonld"):
            source.skipped[path] = "it is in no format that is read here"
            continue
        parts = _reviews(path, source)
        yield from (first := list(islice(parts, 1)))
        yield from parts if first else _table(path, source)


def _reviews(path: Path, source: Source) -> Iterator[Reference]:
    broken, found = list[str](), 0

    def rows() -> Iterator[dict[str, str | None]]:
        for unit, number, value in stream.values(path, source.options.encoding):
            place = f"{path}, {unit} {number}"
            try:
                yield from (review | {"place": place} for review in claimreview.read(value))
            except RecursionError:
                value = None
            broken.extend([place] * (value is None))

    with decoding(path, source.options):
        reviews = rows()
        while part := list(islice(reviews, ROWS_PER_FRAME)):
            found += len(part)
            yield _checked(frame(_READ, part), Clock(source.options.timezone), source)
    for place in broken if found else []:
        source.reject(place, "not one JSON object, or nested too deeply; mend or remove it")


def _table(path: Path, source: Source) -> Iterator[Reference]:
    with open_table(path, Wanted([TABLE]), source.options, source.reject) as table:
        table.require_mapped()
        table.refuse_rounded("id")
        clock = Clock.of(table, "published_at", source.options)
        for rows in table.parts():
            rows = rows.with_columns(clean_id("id"), *map(optional, ("title", "url", "publisher", "published_at")))
            yield _checked(rows.with_columns(place=pl.Series(map(table.place, rows[LINE]))), clock, source)


def _checked(rows: pl.DataFrame, clock: Clock, source: Source) -> Reference:
    rows = rows.with_columns(time=clock.read(rows["published_at"]), claim=pl.coalesce("claim", "title"))
    for place in rows.filter(pl.col("claim").is_null())["place"]:
        source.reject(place, "the claim is empty")
    rows = rows.drop_nulls("claim")
    for place, time in rows.filter(pl.col("time").is_null()).select("place", "published_at").drop_nulls().rows():
        source.reject(place, f"loaded without its published_at: {time[:80]!r} is not a time; write it as 2024-05-31")
    named = rows.select(words_of("url", "publisher", "claim")).to_series()
    made = pl.Series([hashlib.sha256(text.encode()).hexdigest()[:16] for text in named], dtype=TEXT)
    wording = likeness.wordings(likeness.plain(rows.select(words_of("claim", "title")).to_series()), least=0)
    rows = rows.with_columns(wording, id=pl.coalesce("id", made), published_at="time")
    return Reference("factchecks", conform(rows, {**FACTCHECKS, "place": TEXT}))
