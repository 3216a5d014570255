"""Gathering records into batches of bounded size."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from graphfnd.ingest.found import ORIGIN, Cascade, Engagement, Follow, Label, Posts, Profile, Record, Reference, Story
from graphfnd.ingest.images import ImageShelf
from graphfnd.ingest.limits import MAX_FIELD_CHARACTERS, MAX_ID_CHARACTERS
from graphfnd.ingest.source import Source
from graphfnd.records import ENGAGEMENTS, FOLLOWS, STORIES, TEXT, USERS, VERDICTS, Batch, conform
from graphfnd.scratch import Part, Pile
from graphfnd.spool import Spool
from graphfnd.store.tombstones import barred

# What must meet in one batch to be merged.
_BATCH_KEYS = {"stories": "key", "engagements": "story", "verdicts": "story", "users": "key", "follows": "follower"}
_ROWS_PER_FRAME = 100_000

_TABLES: dict[type, tuple[str, dict[str, Any]]] = {
    Story: ("stories", dict(STORIES)),
    Profile: ("users", dict(USERS)),
    Follow: ("follows", dict(FOLLOWS)),
    Label: ("verdicts", dict.fromkeys(Label._fields, TEXT)),
}
_IDS = cs.by_name(
    "id",
    "host",
    "key",
    "story",
    "user",
    "post",
    "parent",
    "answers",
    "follower",
    "followed",
    "domain",
    require_all=False,
)


class Batcher:
    def __init__(self, disk: Pile, source: Source, shelf: ImageShelf, label_source: str, tombstones: set[str]) -> None:
        self._disk, self._spool = disk, Spool(_BATCH_KEYS, disk)
        self.references: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self.posts: list[Part] = []
        self.authors: list[Part] = []
        self._source = source
        self._shelf = shelf
        self._label_source = label_source
        self._tombstones = tombstones
        self._rows: dict[type, list[Any]] = {kind: [] for kind in (*_TABLES, Cascade)}
        self._row_count = 0
        self._withheld: set[str] = set()  # the stories whose labels are not wanted

    def add(self, record: Record) -> None:
        if isinstance(record, Batch):
            for table, rows in vars(record).items():
                self._keep(table, rows)
            return
        if isinstance(record, Reference):
            self.references[record.table].append(self._within_limits(record.rows))
            return
        if isinstance(record, Posts):
            if record.posts.height:
                self.posts.append(self._disk.add(self._within_limits(record.posts)))
                self.authors.append(self._disk.add(self._within_limits(record.users)))
            return
        if isinstance(record, Story) and record.image is not None:
            record = record._replace(image=str(record.image))  # type: ignore[arg-type]
        self._rows[type(record)].append(record)
        self._row_count += len(record.user) if isinstance(record, Cascade) else 1
        if self._row_count >= _ROWS_PER_FRAME:
            self._compact()

    def stories(self) -> pl.DataFrame:
        self._compact()
        return pl.concat([Batch().stories, *(rows.select(list(STORIES)) for rows in self._spool.peek("stories"))])

    def batches(self) -> Iterator[Batch]:
        self._compact()
        return (Batch(**part) for part in self._spool.drain())

    @property
    def size(self) -> int:
        """In bytes."""
        return self._spool.size + sum(part.size for part in (*self.posts, *self.authors))

    def _compact(self) -> None:
        """Python objects take ten times the room of columns."""
        for kind, (table, schema) in _TABLES.items():
            self._keep(table, pl.DataFrame(self._rows[kind], schema=schema, orient="row", strict=False))
        self._keep("engagements", _engagements(self._rows[Cascade]))
        self._rows = {kind: [] for kind in self._rows}
        self._row_count = 0

    def _keep(self, table: str, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        rows = self._within_limits(rows)
        if table == "stories":
            rows = conform(rows, {**STORIES, **ORIGIN}).with_columns(
                _blank_to_null("title", "text", "url", "image_url")
            )
            rows = self._with_pictures(rows)
            unwanted = (
                pl.col("domain")
                .str.to_lowercase()
                .is_in([name.lower() for name in self._source.options.without_labels])
            )
            self._withheld.update(rows.filter(unwanted)["key"])
        elif table == "verdicts":
            rows = self._as_verdicts(rows.filter(~pl.col("story").is_in(self._withheld)))
        self._spool.add(table, rows)

    def _within_limits(self, rows: pl.DataFrame) -> pl.DataFrame:
        for columns, limit in ((_IDS, MAX_ID_CHARACTERS), (cs.string(), MAX_FIELD_CHARACTERS)):
            if rows.select(pl.any_horizontal(columns.str.len_bytes().max() > limit)).item():
                too_long = pl.any_horizontal(columns.str.len_chars() > limit).fill_null(False)
                for name in rows.filter(too_long)[
                    "story" if "story" in rows and "answers" not in rows else rows.columns[0]
                ]:
                    self._source.reject(name[:80], f"a value of over {limit:,} characters; shorten it")
                rows = rows.filter(~too_long)
        return rows

    def _with_pictures(self, stories: pl.DataFrame) -> pl.DataFrame:
        shown = stories.drop_nulls("image")
        shown = shown.filter(~pl.col("key").is_in(barred("story", shown["key"], self._tombstones)))
        names = {path: self._shelf.add(Path(path)) for path in shown["image"].unique().sort()}
        return stories.with_columns(pl.col("image").replace_strict(names, default=None, return_dtype=TEXT))

    def _as_verdicts(self, labels: pl.DataFrame) -> pl.DataFrame:
        source = pl.lit(self._label_source)
        key = pl.concat_str(source, "task", "label", "story", separator="/")
        return conform(labels.with_columns(key=key, source=source, added_at=time.time()), {**VERDICTS, **ORIGIN})


def _blank_to_null(*names: str) -> list[pl.Expr]:
    return [pl.col(name).str.strip_chars().replace("", None) for name in names]


def _engagements(cascades: list[Cascade]) -> pl.DataFrame:
    columns: dict[str, list[Any]] = {name: [] for name in Engagement._fields}
    for name, column in columns.items():
        if any(getattr(cascade, name) for cascade in cascades):
            for cascade in cascades:
                column.extend(getattr(cascade, name) or [None] * len(cascade.user))
    owners = pl.DataFrame(
        [(cascade.story, f"{cascade.user_namespace}:", len(cascade.user)) for cascade in cascades if cascade.user],
        schema={"story": TEXT, "prefix": TEXT, "size": pl.UInt32},
        orient="row",
    )
    posts = [pl.Series(name, column, ENGAGEMENTS[name], strict=False) for name, column in columns.items() if column]
    if not posts:
        return Batch().engagements
    rows = owners.select(pl.col("story", "prefix").repeat_by("size").explode()).hstack(posts)
    return conform(rows.with_columns(user=pl.col("prefix") + pl.col("user")), ENGAGEMENTS)
