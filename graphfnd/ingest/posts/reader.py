"""Reading files of posts: a platform's JSON by its shape, and all else as a table."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from graphfnd.errors import InputError
from graphfnd.ingest import stream
from graphfnd.ingest.found import Posts
from graphfnd.ingest.posts import registry
from graphfnd.ingest.posts import table as any_table
from graphfnd.ingest.posts.columns import Columns
from graphfnd.ingest.posts.platform import Json, Platform, dig
from graphfnd.ingest.request import Options
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.header import LINE, Wanted
from graphfnd.ingest.tables.table import SUFFIXES, Table, clean_id, decoding, open_table, optional, suffix_of
from graphfnd.ingest.tables.times import Clock

BROKEN = (KeyError, TypeError, AttributeError, ValueError, RecursionError)  # what a mapping raises on a misfit

_POSTS_PER_FRAME = 20_000
_VALUES_SAMPLED = 100
_IDS = ("id", "post_id", "user_id", "parent_id", "facebook_id")
_Reject = Callable[[str, str], None]
_Placed = tuple[Platform, Json, str, int]  # with the line, item or row where it is


def posts(folder: Folder, source: Source) -> Iterator[Posts]:
    return _posts(folder, source, source.options)


def exports(folder: Folder, source: Source) -> Iterator[Posts]:
    """Those that `is_export` found among tables, for which the mappings are meant."""
    return _posts(folder, source, replace(source.options, columns={}, header=True))


def is_export(path: Path, options: Options) -> bool:
    """Whether a platform's shape gives it away."""
    if holds_platform_json(path, options):
        return True
    shapes, plain = (
        [shape for shape in registry.BY_SHAPE if shape is not any_table.TABLE],
        Options(encoding=options.encoding),
    )
    with (
        suppress(InputError, OSError),
        open_table(path, Wanted(shapes, registry.TABLES.choose), plain, lambda *_: None) as table,
    ):
        return bool(table.found)
    return False


def _posts(folder: Folder, source: Source, options: Options) -> Iterator[Posts]:
    columns: dict[str, Columns] = {}
    for path in (folder.path / name for name in folder.files):
        if not (folder.outright or suffix_of(path) in SUFFIXES or holds_platform_json(path, options)):
            source.skipped[path] = "it is in no format that is read here"
            continue
        rejected_before, topic = len(source.rejections), options.columns.get("domain", "").split(".")
        for platform, record, unit, number in records(path, options, source.reject):
            try:
                found = list(platform.read(record))
            except BROKEN as error:
                why = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
                source.reject(f"{path}, {unit} {number}", f"not a whole post: {why}")
                continue
            if (own := columns.get(namespace := namespace_of(platform, options))) is None:
                own = columns[namespace] = Columns(namespace, options)
            domain = topic[0] and (record["domain"] if LINE in record else dig(record, *topic))
            own.add(found, domain or options.domain)
            if len(own) >= _POSTS_PER_FRAME:
                yield from own.take()
        if len(source.rejections) == rejected_before:
            yield Posts.none()  # A stream with no post in it is a quiet day, not a mistake.
    for own in columns.values():
        yield from own.take()


def holds_platform_json(path: Path, options: Options) -> bool:
    with suppress(InputError, UnicodeError, LookupError, RecursionError):
        sample = islice(stream.values(path, options.encoding), _VALUES_SAMPLED)
        return any(any(registry.recognised(value)) for *_, value in sample)
    return False


def records(path: Path, options: Options, reject: _Reject) -> Iterator[_Placed]:
    if not holds_platform_json(path, options):
        # In a table of posts, a column called domain is the link's host.
        options = replace(options, columns={"domain": ""} | dict(options.columns))
        with open_table(path, registry.TABLES, options, reject) as table:
            yield from rows(table, options, reject)
        return
    with decoding(path, options):
        for unit, number, value in stream.values(path, options.encoding):
            found = []
            with suppress(RecursionError):
                found = [(*own, unit, number) for own in registry.recognised(value)]
            if not found and not (isinstance(value, dict) and [] in value.values()):  # Such as a feed's last page.
                why = "not one JSON object, or nested too deeply" if value is None else "no platform's post is in it"
                reject(f"{path}, {unit} {number}", f"{why}; mend or remove it")
            yield from found


def namespace_of(platform: Platform, options: Options) -> str:
    return (platform is any_table.PLATFORM and options.namespace) or platform.namespace


def rows(table: Table, options: Options, reject: _Reject) -> Iterator[_Placed]:
    table.require_mapped()
    ids = [name for name in _IDS if name in table.found]
    for name in ids:
        table.refuse_rounded(name)
    ids += ["url"] if "url" in table.found else []  # An anonymised table numbers its links.
    clock, platform = Clock.of(table, "at", options), registry.BY_SHAPE[table.shape]
    for part in table.parts():
        part = part.with_columns(map(clean_id, ids)).with_columns(
            optional(name) for name in ("at", "url", "kind", "parent_id", "post_id") if name in part.columns
        )
        times = clock.read(part["at"])
        for line, at in part.filter(times.is_null(), pl.col("at").is_not_null()).select(LINE, "at").rows():
            reject(table.place(line), f"loaded without its time: {at[:80]!r} is not one; write it as 2024-05-31 14:00")
        for row in part.with_columns(at=times.cast(pl.String)).iter_rows(named=True):
            yield platform, row, table.unit, row[LINE]
