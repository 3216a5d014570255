"""The tables in a folder, and the names of the files that are none."""

from collections.abc import Iterator
from pathlib import Path

from graphfnd.errors import InputError
from graphfnd.ingest.images import PICTURE_SUFFIXES
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables import records
from graphfnd.ingest.tables.header import Header, Wanted
from graphfnd.ingest.tables.table import SUFFIXES, Table, open_objects, open_table, suffix_of


def tables(folder: Folder, wanted: Wanted, source: Source) -> Iterator[Table]:
    """A file named outright is tried whatever its ending. A folder's JSON files of one object each are one table."""
    singles: list[Path] = []
    for path in (folder.path / name for name in folder.files):
        if not folder.outright and suffix_of(path) not in SUFFIXES:
            if not path.name.lower().endswith(PICTURE_SUFFIXES):
                source.skipped[path] = "it is in no format that is read here"
        elif not folder.outright and path.suffix.lower() == ".json" and (kind := _kind_of_json(path, wanted, source)):
            singles += [path] * (kind == "single")
        else:
            with open_table(path, wanted, source.options, source.reject) as table:
                yield table
    if singles:
        with open_objects(singles, wanted, source.options, source.reject) as table:
            yield table


def _kind_of_json(path: Path, wanted: Wanted, source: Source) -> str | None:
    """None for a table of its own. A folder often holds other JSON, such as a description with an id and a title."""
    header = Header(path, wanted, source.options)
    try:
        content = records.document(path, path, source.options.encoding)
    except (InputError, UnicodeError) as error:
        source.reject(path, str(error).removeprefix(f"{path}, ") if isinstance(error, InputError) else "not UTF-8 text")
        return "other"
    if content is None or (items := records.listed(content, header)) == []:
        return None
    first = items[0] if items else content
    names = records.names(first, header) if isinstance(first, dict) else []
    found = {
        name
        for shape in wanted.shapes
        if not shape.lacking(names, source.options)
        for name in shape.places(names, source.options)
    }
    if found & {"text", "label", "user_id"}:
        return None if items else "single"
    source.skipped[path] = (
        f"it has no field called text (found: {', '.join(names[:12]) or 'none'}); --column text=NAME maps one"
    )
    return "other"
