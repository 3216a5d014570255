"""People's own tables of stories and engagements."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.ingest.found import ORIGIN, Record
from graphfnd.ingest.request import Options
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.cells import LINE, SUFFIXES, Cells, plain_name
from graphfnd.ingest.tables.table import Table, clean_id, open_table, optional, place
from graphfnd.ingest.tables.times import Clock, zone
from graphfnd.records import (
    DEFAULT_TASK,
    ENGAGEMENTS,
    FAKE,
    KINDS,
    OWN_NAMESPACE,
    REAL,
    STORIES,
    Batch,
    conform,
)

STORY_COLUMNS = ("id", "text", "title", "domain", "label", "published_at", "image", "url")
ENGAGEMENT_COLUMNS = ("news_id", "user_id", "at", "kind", "text", "post_id", "parent_id")
LABELS = {FAKE: FAKE, "1": FAKE, "1.0": FAKE, REAL: REAL, "0": REAL, "0.0": REAL}

_KINDS = {kind: kind for kind in KINDS} | {
    "tweet": "post",
    "retweet": "repost",
    "share": "repost",
    "quote": "repost",
    "comment": "reply",
}
_Check = tuple[pl.Expr, pl.Expr]  # which rows fail, and why


def stories(folder: Folder, source: Source) -> Iterator[Record]:
    options = source.options
    labels = LABELS | _own_labels(options.labels)
    for path in _tables(folder):
        if holds_engagements(path, options):
            yield from engagements(Folder(folder.path, [path.name], outright=True), source)
            continue
        with _opened(path, STORY_COLUMNS, ["id"], source) as table:
            if not {"text", "title"} & table.found and (table.ignored or table.found == {"id"}):
                raise InputError(
                    f"{path} has no column called text or title (also found: {', '.join(table.ignored) or 'none'}). "
                    "Add --column text=NAME or, if it only adds labels, remove the other columns."
                )
            table.refuse_rounded("id")
            clock = Clock.of(table, "published_at", options)
            if table.is_empty:
                yield Batch()
            for rows in table.parts():
                rows = rows.with_columns(map(optional, ("label", "published_at", "image", "url", "domain")))
                rows = rows.with_columns(
                    time=clock.read(rows["published_at"]),
                    verdict=pl.col("label").str.to_lowercase().replace_strict(labels, default=None),
                )
                unknown_label = pl.col("label").is_not_null() & pl.col("verdict").is_null()
                advice = pl.format(
                    "the label '{}' is not fake or real; add --label '{}=fake' or =real", "label", "label"
                )
                rows = _passing(rows, table, source, _needs("id"), _is_time("published_at"), (unknown_label, advice))
                if rows.height:
                    yield _story_batch(rows, path, source)


def engagements(folder: Folder, source: Source) -> Iterator[Record]:
    options = source.options
    namespace = options.namespace or OWN_NAMESPACE
    for path in _tables(folder):
        with _opened(path, ENGAGEMENT_COLUMNS, ["news_id", "user_id"], source) as table:
            for column in ("news_id", "user_id", "post_id", "parent_id"):
                table.refuse_rounded(column)
            clock = Clock.of(table, "at", options)
            if table.is_empty:
                yield Batch()
            for rows in table.parts():
                rows = rows.with_columns(map(optional, ("at", "kind", "post_id", "parent_id")))
                kind = pl.col("kind").fill_null("post").str.to_lowercase().replace_strict(_KINDS, default=None)
                rows = rows.with_columns(time=clock.read(rows["at"]), known_kind=kind)
                odd_kind = (
                    pl.col("known_kind").is_null(),
                    pl.format("the kind '{}' is not post, repost or reply", "kind"),
                )
                rows = _passing(rows, table, source, _needs("news_id"), _needs("user_id"), _is_time("at"), odd_kind)
                rows = rows.select(
                    "text",
                    story=f"{namespace}:" + clean_id("news_id"),
                    user=f"{options.user_namespace or namespace}:" + clean_id("user_id"),
                    post=clean_id("post_id"),
                    parent=clean_id("parent_id"),
                    kind="known_kind",
                    at="time",
                )
                if rows.height:
                    yield Batch(engagements=conform(rows, ENGAGEMENTS))


def check_options(options: Options) -> None:
    zone(options.timezone)
    for name in options.columns:
        require_known("column called", name, {*STORY_COLUMNS, *ENGAGEMENT_COLUMNS})
    for label in options.labels.values():
        require_known("label", label.lower(), (FAKE, REAL))


def holds_engagements(path: Path, options: Options) -> bool:
    """It names stories and accounts. If that is by the stories' own id column, it may be stories with their authors."""

    def found(wanted: Sequence[str], *required: str) -> set[str]:
        cells = Cells(path, wanted, required, options, lambda *_: None)
        with suppress(InputError):  # Reading it in earnest will say what is wrong.
            next(cells.frames(), None)
        return cells.found

    as_engagements = found(ENGAGEMENT_COLUMNS, "news_id", "user_id")
    if as_engagements and len({plain_name(options.columns.get(name, name)) for name in ("id", "news_id")}) == 1:
        as_stories = found(STORY_COLUMNS, "id")
        return not ({"text", "title"} & as_stories and len(as_stories) + 1 >= len(as_engagements))
    return bool(as_engagements)


def _tables(folder: Folder) -> list[Path]:
    """A file named outright is tried whatever its ending."""
    return [folder.path / name for name in folder.files if folder.outright or name.lower().endswith(SUFFIXES)]


@contextmanager
def _opened(path: Path, wanted: Sequence[str], required: Sequence[str], source: Source) -> Iterator[Table]:
    with open_table(path, wanted, required, source.options, source.reject) as table:
        # Both tables have a `text`, and a mapping of it may be meant for the other.
        for name, theirs in source.options.columns.items():
            if name in wanted and name not in table.found and (name != "text" or "id" in wanted):
                raise InputError(f"{path} has no column called {theirs}. Check --column {name}={theirs}.")
        if table.ignored:
            source.note(f"{path}: ignored the columns {', '.join(table.ignored[:20])}. --column maps one.")
        yield table


def _own_labels(given: Mapping[str, str]) -> dict[str, str]:
    return {theirs.strip().lower(): ours.lower() for theirs, ours in given.items()}


def _needs(column: str) -> _Check:
    return pl.col(column).is_null(), pl.lit(f"the {column} is empty")


def _is_time(column: str) -> _Check:
    advice = pl.format("'{}' is not a time; write it as 2024-05-31 14:00, with +02:00 for a zone", column)
    return pl.col(column).is_not_null() & pl.col("time").is_null(), advice


def _passing(rows: pl.DataFrame, table: Table, source: Source, *checks: _Check) -> pl.DataFrame:
    fails = pl.any_horizontal(failing for failing, _ in checks)
    reason = pl.coalesce(pl.when(failing).then(why) for failing, why in checks)
    for line, why in rows.filter(fails).select(LINE, reason).rows():
        source.reject(table.place(line), why[:300])
    return rows.filter(~fails)


def _story_batch(rows: pl.DataFrame, path: Path, source: Source) -> Batch:
    is_address = pl.col("image").str.contains(r"(?i)^https?://")
    files = rows.filter(~is_address)["image"].unique()
    located = {name: str(path.parent / name.replace("\\", "/")) for name in files}
    rows = rows.with_columns(
        turn=source.turn,
        key=f"{source.options.namespace or OWN_NAMESPACE}:" + clean_id("id"),
        domain=pl.col("domain").fill_null(pl.lit(source.options.domain, pl.String)),
        published_at="time",
        image=pl.col("image").replace_strict(located, default=None, return_dtype=pl.String),
        image_url=pl.when(is_address).then("image"),
    )
    rows = rows.with_columns(file=pl.lit(source.shown(place(path, ""))).str.strip_chars(), line=LINE)
    labels = rows.drop_nulls("verdict").select(*ORIGIN, story="key", label="verdict", task=pl.lit(DEFAULT_TASK))
    return Batch(stories=conform(rows, {**STORIES, **ORIGIN}), verdicts=labels)
