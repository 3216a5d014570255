"""The tables that pass between readers, the store and backups.

Times are UTC epoch seconds. A key is `namespace:id`; a namespace holds no colon, so an id may.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

from graphfnd.errors import InputError, require_known

if TYPE_CHECKING:
    import pandas as pd

Schema: TypeAlias = Mapping[str, Any]

TEXT, INT, FLOAT, BOOL = pl.String, pl.Int64, pl.Float64, pl.Boolean

FAKE, REAL = "fake", "real"
UNSURE = "unsure"  # a person could not tell, or a data set calls the story unverified
WITHDRAWN = "withdrawn"  # takes back the same person's previous verdict
DEFAULT_TASK = "default"
TASKS = (DEFAULT_TASK, "veracity")
KINDS = ("post", "repost", "reply")
OWN_NAMESPACE = "own"
HOUR = 3600
ORDERS = ("score", "reach", "growth")
# What lists say beside a story's score: of its claim, of the fact-check that it matches, and why it is there.
CONTEXT = (
    *("claim", "checked_as", "reach", "growth", "young", "speeding_up"),
    *("factcheck", "rating", "publisher", "check_url", "reason"),
)
CLAIM = pl.coalesce("claim", "key")  # A story that is not yet grouped stands alone.
REMARKS = ("rating", "note", "url")  # what a verdict may carry: the desk's own word, and the published check

CONTENT: Schema = {
    "title": TEXT,
    "text": TEXT,
    "url": TEXT,
    "image": TEXT,  # a file name in the project's images folder
    "image_url": TEXT,
    "published_at": INT,
}
PROFILE: Schema = {
    "name": TEXT,
    "description": TEXT,
    "followers": INT,
    "following": INT,
    "posts": INT,
    "verified": BOOL,
    "created_at": INT,
    "profile_at": INT,  # when the account looked like this, where known
}
STORIES: Schema = {"key": TEXT, "domain": TEXT, **CONTENT}
STORY_FIELDS = ["domain", *CONTENT]
USERS: Schema = {"key": TEXT, **PROFILE}
ENGAGEMENTS: Schema = {
    "user": TEXT,
    "story": TEXT,
    "post": TEXT,
    "parent": TEXT,
    "kind": TEXT,
    "at": INT,
    "text": TEXT,
}
# What a collector saved of a post. Its story and its engagement are worked out from this.
POSTS: Schema = {
    "key": TEXT,
    "story": TEXT,
    "post": TEXT,  # its id, and its parent's, as the platform gives them
    "parent": TEXT,
    "answers": TEXT,  # the key of the post whose story it joins: its thread's first where known, else its parent
    "link": TEXT,  # the key of the story that it joins otherwise
    "kind": TEXT,
    "user": TEXT,
    "at": INT,
    **dict.fromkeys(("text", "title", "summary", "url", "image_url", "domain"), TEXT),  # with its link's card
    "edition": INT,
    "deleted": BOOL,
}
FOLLOWS: Schema = {"follower": TEXT, "followed": TEXT}
VERDICTS: Schema = {
    "key": TEXT,
    "story": TEXT,
    "task": TEXT,
    "label": TEXT,
    "source": TEXT,
    "by": TEXT,  # null for a data set's label
    "at": FLOAT,  # null for a data set's label, which counts as known from the story's start
    "added_at": FLOAT,  # when a data set's label was ingested
    **dict.fromkeys(REMARKS, TEXT),
}
CORRECTIONS: Schema = {"key": TEXT, "story": TEXT, "field": TEXT, "old": TEXT, "new": TEXT, "at": FLOAT}
SOURCES: Schema = {"host": TEXT, "quality": FLOAT}
FACTCHECKS: Schema = {
    **dict.fromkeys(("id", "claim", "title", "rating", "publisher", "url"), TEXT),
    "published_at": INT,
    "wording": INT,  # equal for copies
    "added_at": FLOAT,
}
TELLINGS: Schema = {"story": TEXT, "claim": TEXT, "wording": INT, "by": TEXT}  # `by` is null unless a person decided
MODELS: Schema = {
    "name": TEXT,
    "current": BOOL,
    "turn": INT,  # its place among those that have been current
    **dict.fromkeys(("recipe", "figures", "card"), TEXT),  # JSON; `card` is the rest of model.json
    "edition": TEXT,  # changes whenever its files do
}
RUNS: Schema = {
    "key": TEXT,
    "kind": TEXT,
    "name": TEXT,
    "model": TEXT,
    "status": TEXT,
    "started_at": FLOAT,
    "seconds": FLOAT,
    "details": TEXT,  # JSON
}
SCORES: Schema = {
    "run": TEXT,
    "story": TEXT,
    "p_fake": FLOAT,
    "caution": TEXT,
    "engagements": INT,  # how many of the story's it saw
    "seen": FLOAT,  # the graph's revision when it was read
}


@dataclass(frozen=True)
class Viewpoint:
    """What "label", "unchecked" and "fresh" depend on."""

    task: str = DEFAULT_TASK
    model: str | None = None
    held_out: Sequence[str] = ()


def frame(schema: Schema, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
    """A table of `schema` from rows that may leave columns out."""
    return pl.DataFrame(list(rows), schema=dict(schema))


def conform(rows: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Exactly the columns of `schema`, in its order and types; missing ones are null."""
    absent = [pl.lit(None).alias(name) for name in schema if name not in rows.columns]
    return rows.with_columns(absent).select(pl.col(name).cast(kind) for name, kind in schema.items())


def key_parts(column: str = "key") -> Sequence[pl.Expr]:
    """The `namespace` and `id` columns of a key."""
    parts = pl.col(column).str.splitn(":", 2).struct
    return parts.field("field_0").alias("namespace"), parts.field("field_1").alias("id")


def by_node(nodes: pl.Series, values: pl.Series) -> pl.Series:
    """Each of `values` at its node's number, and null between them. Look numbers up with `gather`."""
    size = int(nodes.to_numpy().max(initial=0)) + 1
    return pl.repeat(None, size, dtype=values.dtype, eager=True).scatter(nodes, values)


def headline(characters: int = 140) -> pl.Expr:
    """A story's title or, failing that, the start of its text, on one line."""
    return pl.coalesce("title", "text").str.slice(0, characters).str.replace_all(r"\s+", " ")


def ranked(stories: pl.DataFrame) -> pl.DataFrame:
    """The order of every list of scored stories. Without a score, their `suspicion` stands in."""
    suspicion = [pl.when(pl.col("p_fake").is_null()).then("suspicion")] if "suspicion" in stories else []
    return stories.sort("p_fake", *suspicion, "sharers", "key", descending=True, nulls_last=True)


def sorted_by(stories: pl.DataFrame, order: str) -> pl.DataFrame:
    """Of stories that are `ranked`."""
    require_known("order", order, ORDERS)
    return stories if order == "score" else stories.sort(order, descending=True, maintain_order=True)


def by_claim(stories: pl.DataFrame) -> pl.DataFrame:
    """The first story of each claim."""
    return stories.filter(CLAIM.is_first_distinct())


def new_claim(story: str, taken: set[str]) -> str:
    """An id for a claim that this story begins, which is then `taken`."""
    ids = (f"claim-{hashlib.sha256(f'{turn} {story}'.encode()).hexdigest()[:10]}" for turn in count())
    taken.add(id := next(id for id in ids if id not in taken))
    return id


def words_of(*columns: str) -> pl.Expr:
    """Each on its own line."""
    return pl.concat_str(columns, separator="\n", ignore_nulls=True)


def longest(name: str) -> pl.Expr:
    """Of a group's texts, whatever their order."""
    values = pl.col(name)
    return values.filter(values.str.len_bytes() == values.str.len_bytes().max()).min()


def to_pandas(rows: pl.DataFrame) -> "pd.DataFrame":
    """Integer columns with gaps stay integers."""
    import pandas as pd

    gappy = [column.name for column in rows if column.dtype.is_integer() and column.has_nulls()]
    return rows.to_pandas().assign(**{name: pd.array(rows[name].to_list(), dtype="Int64") for name in gappy})


def moment(given: object) -> int:
    """A time given as an option; without a zone it is UTC."""
    try:
        time = datetime.fromisoformat(str(given))
    except ValueError:
        raise InputError(f"{given!r} is not a time. Write it as 2024-05-31 or 2024-05-31T14:00+02:00.") from None
    return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp())


def bare_id(key: str) -> str:
    return key.partition(":")[2]


@dataclass(frozen=True)
class Batch:
    """A bounded part of an input. Any table may repeat rows or name stories and users not yet seen."""

    stories: pl.DataFrame = field(default_factory=lambda: frame(STORIES))
    users: pl.DataFrame = field(default_factory=lambda: frame(USERS))
    engagements: pl.DataFrame = field(default_factory=lambda: frame(ENGAGEMENTS))
    follows: pl.DataFrame = field(default_factory=lambda: frame(FOLLOWS))
    verdicts: pl.DataFrame = field(default_factory=lambda: frame(VERDICTS))
