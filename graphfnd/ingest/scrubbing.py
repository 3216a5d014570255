"""Taking the rows about forgotten accounts and stories out of a table or a file of posts, in its own format."""

import io
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from graphfnd.errors import InputError
from graphfnd.files import replacing
from graphfnd.ingest import archives, compression
from graphfnd.ingest.posts import reader, registry
from graphfnd.ingest.posts.scrubbing import IsGone, Sieve
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables import records
from graphfnd.ingest.tables.header import LINE, Shape, Wanted
from graphfnd.ingest.tables.shapes import ANY_TABLE, STORY_TABLE, identities
from graphfnd.ingest.tables.table import SUFFIXES, Table, clean_id, open_table, suffix_of
from graphfnd.records import OWN_NAMESPACE
from graphfnd.scratch import scratch_folder

_FIELD_ENDS = re.compile(r"""[,;|\t"'{}\[\]\r\n]""")
_OF_AN_AUTHOR = re.compile(r"(?i)(user|author|account)[\W_]*(id|name)?")
_AUTHORS = Wanted([Shape(["user_id"], [["user_id"]])])
_PACKINGS = {"zip": "zip", "tar": "tar", "gz": "gztar", "bz2": "bztar", "xz": "xztar"}


def scrub(path: Path, options: Options, is_gone: IsGone, layout: str | None = None) -> bool:
    """Returns whether anything went. Where a row cannot be read, it goes if it holds a forgotten id anywhere.
    `layout` is as in a job."""
    if archives.is_archive(path):
        return _scrub_archive(path, options, is_gone, layout)
    if path.suffix.lower() in compression.OPENERS:
        return _scrub_compressed(path, options, is_gone, layout)

    is_gone, namespace = cache(is_gone), options.namespace or OWN_NAMESPACE
    holds_posts = layout == "posts" or (layout is None and reader.is_export(path, options))
    namespaces = {namespace, *(platform.namespace for platform in registry.PLATFORMS if holds_posts)}

    def is_mention(word: str) -> bool:
        return any(is_gone(what, f"{space}:{word}") for space in namespaces for what in ("user", "story"))

    broken, lines, doomed = set[int](), set[int](), set[int]()
    if holds_posts and layout is None:
        options = replace(options, columns={}, header=True)
    try:
        if holds_posts and reader.holds_platform_json(path, options):
            content = Sieve(options, is_gone).json(path, lambda line: _mentions(line, is_mention))
            return content is not None and replace_content(path, content)
        wanted = registry.TABLES if holds_posts else ANY_TABLE
        with open_table(path, wanted, options, lambda place, _: broken.add(int(place.rpartition(" ")[2]))) as table:
            lines.update(line for rows in table.parts() for line in rows[LINE])
            doomed.update((_forgotten_posts if holds_posts else _forgotten_rows)(table, options, is_gone))
    except (InputError, UnicodeError):
        return drop_mentions(path, is_mention)
    if table.unit != "line":
        return bool(doomed) and replace_content(path, _without_rows(table, doomed))
    kept, drops, is_broken = [], False, False
    for number, line in enumerate(given := path.read_bytes().splitlines(keepends=True), 1):
        if number in lines or number in broken:  # Otherwise it goes on from the line before.
            drops, is_broken = number in doomed, number in broken
        if not (drops or (is_broken and _mentions(line, is_mention))):
            kept.append(line)
    return len(kept) < len(given) and replace_content(path, b"".join(kept))


def _forgotten_rows(table: Table, options: Options, is_gone: IsGone) -> Iterator[int]:
    def holds(what: str, id: str) -> bool:
        return is_gone(what, f"{options.namespace or OWN_NAMESPACE}:{id}")

    for rows in table.parts():
        for what in {"story", "user"} & set((named := identities(table, rows)).columns):
            gone = [id for id in named[what].drop_nulls().unique() if holds(what, id)]
            yield from named.filter(pl.col(what).is_in(gone))[LINE]
    # A story's author is not loaded, but is in the file.
    for name in filter(_OF_AN_AUTHOR.fullmatch, table.header.ignored) if table.shape is STORY_TABLE else []:
        with (
            suppress(InputError),
            open_table(table.path, _AUTHORS, replace(options, columns={"user_id": name}), lambda *_: None) as authors,
        ):
            for rows in authors.parts():
                yield from (
                    line for line, id in rows.select(LINE, clean_id("user_id")).rows() if id and holds("user", id)
                )


def _forgotten_posts(table: Table, options: Options, is_gone: IsGone) -> Iterator[int]:
    sieve = Sieve(options, is_gone)
    return (line for platform, row, _, line in reader.rows(table, options, lambda *_: None) if sieve.ids(platform, row))


def drop_mentions(path: Path, is_mention: Callable[[str], bool]) -> bool:
    lines = path.read_bytes().splitlines(keepends=True)
    kept = [line for line in lines if not _mentions(line, is_mention)]
    return len(kept) < len(lines) and replace_content(path, b"".join(kept))


def replace_content(path: Path, content: bytes) -> bool:
    """It keeps its age, which pruning goes by."""
    status = path.stat()
    with replacing(path) as draft:
        draft.write_bytes(content)
        os.utime(draft, (status.st_atime, status.st_mtime))
    return True


def _mentions(line: bytes, is_mention: Callable[[str], bool]) -> bool:
    fields = _FIELD_ENDS.split(line.replace(b"\0", b"").decode(errors="replace"))
    return any(is_mention(word.strip(" :")) for field in fields for word in (field, *field.split()))


def _without_rows(table: Table, rows: set[int]) -> bytes:
    path, content = table.path, io.BytesIO()
    if table.unit == "item":
        items = records.listed(whole := json.loads(path.read_bytes()), table.header) or [whole]
        return json.dumps([item for number, item in enumerate(items, 1) if number not in rows]).encode()
    if path.suffix.lower() == ".parquet":
        pl.read_parquet(path, glob=False).filter(~pl.int_range(1, pl.len() + 1).is_in(rows)).write_parquet(content)
        return content.getvalue()
    import openpyxl

    book = openpyxl.load_workbook(path)
    for cell in (cell for row in rows for cell in book[table.header.sheet][row]):
        cell.value = None
    book.save(content)
    return content.getvalue()


def _scrub_compressed(path: Path, options: Options, is_gone: IsGone, layout: str | None) -> bool:
    with scratch_folder() as scratch, suppress(InputError):
        if scrub(file := compression.plain(path, scratch), options, is_gone, layout):
            with compression.OPENERS[path.suffix.lower()](packed := scratch / path.name, "wb") as content:
                content.write(file.read_bytes())
            return replace_content(path, packed.read_bytes())
    return False


def _scrub_archive(path: Path, options: Options, is_gone: IsGone, layout: str | None) -> bool:
    with scratch_folder() as scratch:
        try:
            archives.unpack(path, unpacked := scratch / "unpacked", lambda *_: None)
        except InputError:
            return False
        tables = [file for file in unpacked.rglob("*") if file.is_file()]
        tables = [file for file in tables if suffix_of(file) in SUFFIXES or reader.holds_platform_json(file, options)]
        if not sum(scrub(file, options, is_gone, layout) for file in tables):
            return False
        packing = next(name for ending, name in _PACKINGS.items() if path.name.lower().endswith(ending))
        return replace_content(path, Path(shutil.make_archive(str(scratch / "packed"), packing, unpacked)).read_bytes())
