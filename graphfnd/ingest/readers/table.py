"""People's own tables of stories, engagements and accounts."""

import re
from collections.abc import Iterator

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.ingest.found import ORIGIN, Record
from graphfnd.ingest.request import Options
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables import finding, labels
from graphfnd.ingest.tables.header import LINE, Wanted, plain_name
from graphfnd.ingest.tables.shapes import (
    ACCOUNT_TABLE,
    ANY_TABLE,
    COUNTS,
    ENGAGEMENT_TABLE,
    KIND_WORDS,
    LIKE_AN_ID,
    STORY_TABLE,
    identities,
)
from graphfnd.ingest.tables.table import Table, clean_id, optional
from graphfnd.ingest.tables.times import OFFSET_SECONDS, Clock, zone
from graphfnd.records import DEFAULT_TASK, ENGAGEMENTS, OWN_NAMESPACE, STORIES, USERS, Batch, conform

_TRUTHS = dict.fromkeys(("true", "1", "1.0", "yes"), True) | dict.fromkeys(("false", "0", "0.0", "no"), False)
_Check = tuple[pl.Expr, pl.Expr]  # which rows fail, and why


def check_options(options: Options) -> None:
    zone(options.timezone)
    labels.check_options(options)
    if options.offsets:
        require_known("unit of offsets called", options.offsets, OFFSET_SECONDS)


def tables(folder: Folder, source: Source) -> Iterator[Record]:
    for table in finding.tables(folder, ANY_TABLE, source):
        if not (source.options.offsets and table.shape is ENGAGEMENT_TABLE):
            yield from _records(table, source)


def after_their_stories(folder: Folder, source: Source) -> Iterator[Record]:
    """Offsets count from a story's time, so those tables wait for all the others."""
    for table in finding.tables(folder, ANY_TABLE, source) if source.options.offsets else []:
        if table.shape is ENGAGEMENT_TABLE:
            yield from _records(table, source)


def engagements(folder: Folder, source: Source) -> Iterator[Record]:
    for table in finding.tables(folder, Wanted([ENGAGEMENT_TABLE]), source):
        yield from _records(table, source)


def _records(table: Table, source: Source) -> Iterator[Record]:
    # Stories and engagements both have a `text`, and a mapping of it may be meant for the other.
    table.require_mapped(*["text"] * (table.shape is not STORY_TABLE))
    for column in {"id", "news_id", "user_id", "post_id", "parent_id"} & table.found:
        table.refuse_rounded(column)
    if table.is_empty:
        yield Batch()
    read = {STORY_TABLE: _stories, ENGAGEMENT_TABLE: _engagements, ACCOUNT_TABLE: _accounts}[table.shape]
    yield from read(table, source)
    if table.header.ignored:
        source.note(f"{table.path}: ignored the columns {', '.join(table.header.ignored[:20])}. --column maps one.")


def _stories(table: Table, source: Source) -> Iterator[Batch]:
    options = source.options
    if not table.is_empty:
        _check_story_columns(table, source)
    meanings, clock = labels.meanings(table, options), Clock.of(table, "published_at", options)
    pattern, of_file = labels.of_file(table.path, options.file_labels) or ("", None)
    source.matched_patterns.add(pattern)
    for rows in table.parts():
        rows = identities(table, rows).with_columns(map(optional, ("label", "published_at", "image", "url", "domain")))
        verdict = labels.WORD.replace_strict(meanings, default=None)
        rows = rows.with_columns(
            time=clock.read(rows["published_at"]),
            verdict=pl.when(pl.col("label").is_null()).then(pl.lit(of_file, pl.String)).otherwise(verdict),
        )
        rows = _passing(rows, table, source, _needs("story", "id" if "id" in table.found else "text"))
        advice = pl.format(
            "the label '{}' is not fake or real; add --label '{}=fake', =real, =unsure or just =", "label", "label"
        )
        _report(rows, table, source, _is_time("published_at"), _lost("label", "verdict", advice))
        if rows.height:
            yield _story_batch(rows, table, source)


def _check_story_columns(table: Table, source: Source) -> None:
    if not {"text", "title"} & table.found and (table.header.ignored or table.found == {"id"}):
        others = ", ".join(table.header.ignored) or "none"
        raise InputError(
            f"{table.path} has no column called text or title (also found: {others}). "
            "Add --column text=NAME or, if it only adds labels, remove the other columns."
        )
    if "id" not in table.found:
        if "id" not in source.options.columns and (
            like := next(filter(LIKE_AN_ID.fullmatch, table.header.ignored), None)
        ):
            raise InputError(
                f"{table.path} has no column called id. Add --column id=NAME, perhaps id={like}, "
                "or --column id= to make ids from the content."
            )
        if "id" not in source.options.columns and "userid" in map(plain_name, table.header.ignored):
            raise InputError(
                f"{table.path} has a user_id but no news_id or id. If a row is an engagement, add --column "
                "news_id=NAME; if it is a story, --column id= makes its id from the content."
            )
        source.note(f"{table.path} has no id column, so ids were made from the content. An edited row is a new story.")
    if (
        "label" not in table.found
        and not source.options.file_labels
        and re.search("fake|real|true", table.path.stem.lower())
    ):
        source.note(f"{table.path} has no labels. Give all rows one with --file-label {table.path.name}=LABEL.")


def _story_batch(rows: pl.DataFrame, table: Table, source: Source) -> Batch:
    is_address = pl.col("image").str.contains(r"(?i)^https?://")
    located = {name: str(table.folder / name.replace("\\", "/")) for name in rows.filter(~is_address)["image"].unique()}
    rows = rows.with_columns(
        place=pl.Series([source.shown(table.place(line)) for line in rows[LINE]]),
        turn=source.turn,
        key=f"{source.options.namespace or OWN_NAMESPACE}:" + pl.col("story"),
        domain=pl.col("domain").fill_null(pl.lit(source.options.domain, pl.String)),
        published_at="time",
        image=pl.col("image").replace_strict(located, default=None, return_dtype=pl.String),
        image_url=pl.when(is_address).then("image"),
    )
    labelled = rows.filter(pl.col("verdict") != labels.NO_LABEL)
    verdicts = labelled.select(*ORIGIN, story="key", label="verdict", task=pl.lit(DEFAULT_TASK))
    return Batch(stories=conform(rows, {**STORIES, **ORIGIN}), verdicts=verdicts)


def _engagements(table: Table, source: Source) -> Iterator[Batch]:
    options, namespace = source.options, source.options.namespace or OWN_NAMESPACE
    clock, is_timed = Clock.of(table, "at", options), _is_time("at")
    if options.offsets:
        starts = dict(source.known_stories().drop_nulls("published_at").select("key", "published_at").rows())
        is_timed = _lost(
            "at", "time", pl.format("'{}' is not a number, or its story has no published_at to count from", "at")
        )
    for rows in table.parts():
        rows = identities(table, rows).with_columns(map(optional, ("at", "kind", "post_id", "parent_id")))
        kinds = {kind: KIND_WORDS.get(kind.lower()) for kind in rows["kind"].drop_nulls().unique()}
        rows = rows.with_columns(
            time=clock.read(rows["at"]),
            known_kind=pl.col("kind")
            .fill_null("post")
            .replace_strict({"post": "post"} | kinds, return_dtype=pl.String),
            story=f"{namespace}:" + pl.col("story"),
        )
        if options.offsets:
            rows = rows.with_columns(
                time=pl.col("time") + pl.col("story").replace_strict(starts, default=None, return_dtype=pl.Int64)
            )
        odd_kind = pl.col("known_kind").is_null(), pl.format("the kind '{}' is not post, repost or reply", "kind")
        rows = _passing(rows, table, source, _needs("story", "news_id"), _needs("user", "user_id"), odd_kind)
        _report(rows, table, source, is_timed)
        rows = rows.select(
            "text",
            "story",
            user=f"{options.user_namespace or namespace}:" + pl.col("user"),
            post=clean_id("post_id"),
            parent=clean_id("parent_id"),
            kind="known_kind",
            at="time",
        )
        if rows.height:
            yield Batch(engagements=conform(rows, ENGAGEMENTS))


def _accounts(table: Table, source: Source) -> Iterator[Batch]:
    options, clock = source.options, Clock.of(table, "created_at", source.options)
    for rows in table.parts():
        rows = identities(table, rows).with_columns(map(optional, (*COUNTS, "verified", "created_at")))
        # 1,234 and 1.234 are both whole numbers here.
        digits = pl.col(COUNTS).str.normalize("NFKC").str.replace_all(r"[,.'\s](\d{3})\b", "$1")
        counted = digits.str.replace(",", ".").cast(pl.Float64, strict=False)
        rows = _passing(rows, table, source, _needs("user", "user_id")).with_columns(
            counted.cast(pl.UInt32, strict=False).name.suffix("_read"),
            verified_read=pl.col("verified").str.to_lowercase().replace_strict(_TRUTHS, default=None),
        )
        rows = rows.with_columns(time=clock.read(rows["created_at"]))
        counts = (_lost(name, f"{name}_read", pl.format("'{}' is not a count", name)) for name in COUNTS)
        truth = _lost("verified", "verified_read", pl.format("'{}' is not true or false", "verified"))
        _report(rows, table, source, _is_time("created_at"), truth, *counts)
        key = f"{options.user_namespace or options.namespace or OWN_NAMESPACE}:" + pl.col("user")
        read = {name: f"{name}_read" for name in (*COUNTS, "verified")}
        if rows.height:
            yield Batch(users=conform(rows.with_columns(key=key, created_at="time", **read), USERS))


def _needs(column: str, theirs: str) -> _Check:
    return pl.col(column).is_null(), pl.lit(f"the {theirs} is empty")


def _lost(column: str, read: str, why: pl.Expr) -> _Check:
    return pl.col(column).is_not_null() & pl.col(read).is_null(), f"loaded without its {column}: " + why


def _is_time(column: str) -> _Check:
    return _lost(
        column, "time", pl.format("'{}' is not a time; write it as 2024-05-31 14:00, with +02:00 for a zone", column)
    )


def _passing(rows: pl.DataFrame, table: Table, source: Source, *checks: _Check) -> pl.DataFrame:
    fails = pl.any_horizontal(failing for failing, _ in checks)
    _report(rows, table, source, (fails, pl.coalesce(pl.when(failing).then(why) for failing, why in checks)))
    return rows.filter(~fails)


def _report(rows: pl.DataFrame, table: Table, source: Source, *checks: _Check) -> None:
    for fails, reason in checks:
        for line, why in rows.filter(fails).select(LINE, reason.alias("why")).unique(maintain_order=True).rows():
            source.reject(table.place(line), why[:300])
