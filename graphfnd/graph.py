"""An immutable columnar view of the graph, read once per run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt
import polars as pl
import xxhash
from scipy import sparse

from graphfnd.errors import require_known
from graphfnd.records import FAKE, PROFILE, REAL, USERS, by_node, conform, key_parts, words_of

Array: TypeAlias = npt.NDArray[Any]
T = TypeVar("T")

UNLABELLED = -1
NO_DOMAIN = ""

_STRAY_SECONDS = 30 * 86_400


def fingerprints(texts: Iterable[str]) -> Array:
    """A 64-bit hash of each text, the same on every machine and in every release."""
    return np.fromiter((xxhash.xxh3_64_intdigest(text.encode()) for text in texts), np.uint64)


def scramble(values: Array, seed: int = 0) -> Array:
    """SplitMix64: a seeded pseudo-random function of each value."""
    mixed = values.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


class shared(Generic[T]):
    """A property that does not depend on labels: worked out once for all relabelled copies of a graph."""

    def __init__(self, compute: Callable[["Graph"], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, graph: "Graph", _: type | None = None) -> T:
        return graph.remember(self._compute.__name__, self._compute)


@dataclass(frozen=True, eq=False)
class Graph:
    """Stories and users are known by row number here. Row numbers follow ids, so they are never a
    feature or a tie-break: order things by `content_marks`, `user_marks` or `shuffled` instead."""

    stories: pl.DataFrame  # records.STORIES, with `namespace`, `id` and the store's tallies
    users: pl.DataFrame  # records.USERS
    engagements: pl.DataFrame  # story (row), user (row), kind, at, text; in no order
    labels: Array  # for each story: 1 fake, 0 real, or UNLABELLED

    @classmethod
    def build(
        cls, stories: pl.DataFrame, users: pl.DataFrame, engagements: pl.DataFrame, profiles: pl.DataFrame
    ) -> "Graph":
        """Engagements name stories and users by the number in their `node` column. No story is labelled yet."""
        stories = stories.sort("key").with_columns(*key_parts(), pl.col("domain").fill_null(NO_DOMAIN))
        users = users.filter(np.isin(users["node"], engagements["user"], kind="table"))
        users = users.sort(pl.col("key").hash())  # The same order on either engine, for a tenth of a sort by key.
        numbered = engagements.select(
            pl.col("kind").cast(pl.Categorical),
            "at",
            "text",
            story=_rows(stories.drop_in_place("node"), engagements["story"]),
            user=_rows(users.drop_in_place("node"), engagements["user"]),
        ).drop_nulls(["story", "user"])  # On a server, an account may be erased during the read.
        if profiles.height:
            users = users.join(profiles.select("key", *PROFILE), on="key", how="left", maintain_order="left")
        return cls(stories, conform(users, USERS), numbered, np.full(stories.height, UNLABELLED, np.int8))

    def __len__(self) -> int:
        return self.stories.height

    def remember(self, name: str, compute: Callable[["Graph"], T]) -> T:
        """Keep something that does not depend on labels for as long as the graph."""
        if name not in self._memo:
            self._memo[name] = compute(self)
        return self._memo[name]

    @shared
    def texts(self) -> list[str]:
        """Each story's title and text, on separate lines."""
        return self.stories.select(words_of("title", "text")).to_series().to_list()

    @shared
    def has_text(self) -> Array:
        return np.array([bool(text) for text in self.texts], bool)

    @shared
    def domains(self) -> Array:
        return self.stories["domain"].to_numpy().astype(str)

    @cached_property
    def labelled(self) -> Array:
        return np.flatnonzero(self.labels != UNLABELLED)

    @shared
    def shares(self) -> sparse.csr_array:
        """Stories × users: 1 where the user engaged with the story at all."""
        pairs = (self.engagements["story"].to_numpy(), self.engagements["user"].to_numpy())
        ones = np.ones(self.engagements.height, np.float32)
        matrix = sparse.csr_array((ones, pairs), shape=(len(self), self.users.height))
        matrix.data[:] = 1
        return matrix

    @shared
    def sharer_counts(self) -> Array:
        return np.diff(self.shares.indptr)

    @shared
    def activity(self) -> Array:
        """How many stories each user engaged with."""
        return np.bincount(self.shares.indices, minlength=self.users.height)

    @shared
    def content_marks(self) -> Array:
        """A hash of what each story says and shows."""
        images = self.stories["image"].fill_null("")
        return fingerprints(text + image for text, image in zip(self.texts, images, strict=True))

    @shared
    def user_marks(self) -> Array:
        """A hash of the content each user has engaged with."""
        return scramble(self.shares.T.astype(np.uint64) @ self.content_marks)

    @shared
    def story_marks(self) -> Array:
        """A hash of each story's content, domain and audience; it tells apart stories with the same text."""
        audience = self.shares.astype(np.uint64) @ self.user_marks
        return scramble(self.content_marks + fingerprints(self.domains)) + audience

    def shuffled(self, rows: Array, seed: int) -> Array:
        """`rows` in a seeded order that does not depend on ids or on the order they were loaded in."""
        return rows[np.lexsort((self.labels[rows], scramble(self.story_marks[rows], seed)))]

    def rows_of(self, keys: Iterable[str]) -> Array:
        """The row of each key; -1 for a story that is not in this graph."""
        return np.fromiter(map(self._row_by_key.get, keys, repeat(-1)), np.int64)

    def keys_of(self, rows: Array) -> list[str]:
        return self.stories["key"].gather(rows).to_list()

    def in_domain(self, domain: str) -> Array:
        require_known("domain", domain, set(self.domains) - {NO_DOMAIN})
        return np.flatnonzero(self.domains == domain)

    def labelled_only(self, rows: Array) -> "Graph":
        """The same graph with every label but those of `rows` hidden."""
        labels = np.full_like(self.labels, UNLABELLED)
        labels[rows] = self.labels[rows]
        return self.relabelled(labels)

    def relabelled(self, labels: Array) -> "Graph":
        other = replace(self, labels=labels)
        other.__dict__["_memo"] = self._memo
        return other

    def labelled_by(self, standing: pl.DataFrame) -> "Graph":
        """With the labels in a table of `story` keys and `label` words."""
        known = standing.filter(pl.col("label").is_in([FAKE, REAL]))
        rows, labels = self.rows_of(known["story"]), np.full(len(self), UNLABELLED, np.int8)
        labels[rows[rows >= 0]] = (known["label"] == FAKE).to_numpy()[rows >= 0]
        return self.relabelled(labels)

    def as_of(self, time: float) -> "Graph":
        """Without the engagements after `time`. One with no time counts from its story's start."""
        if not (self.engagements["at"] > time).any() and not (self.stories["published_at"] > time).any():
            return self
        start = pl.lit(self.started_at).gather(pl.col("story"))
        return self.keeping(pl.col("at").fill_null(start).le(time).fill_null(True))

    @property
    def minutes_in(self) -> pl.Expr:
        """How long after its story's start each engagement came. A stray counts from the start."""
        return (pl.col("at") - pl.lit(self.started_at).gather(pl.col("story"))).clip(0) / 60

    def at_age(self, minutes: float) -> "Graph":
        """Every story as it was when `minutes` old; at 0 it has no engagement. Those with no time are left out."""
        young = self.remember(f"aged {minutes}", lambda whole: whole.keeping(whole.minutes_in < minutes))
        return young.relabelled(self.labels)

    def begun_by(self, time: float) -> Array:
        """The stories that existed at `time`, and those with no time at all."""
        return np.flatnonzero((self.started_at <= time).fill_null(True).to_numpy())

    def keeping(self, condition: pl.Expr) -> "Graph":
        return replace(self, engagements=self.engagements.filter(condition))

    @shared
    def is_stray(self) -> pl.Series:
        """For each engagement, whether it is from long before its story. If most are, the story's date is at fault."""
        is_early = pl.col("at") < pl.lit(self.stories["published_at"]).gather(pl.col("story")) - _STRAY_SECONDS
        early = self.engagements.select("story", early=is_early)
        if not early["early"].any():
            return early["early"].fill_null(False)
        return (
            early.select(pl.col("early") & (pl.col("early").mean().over("story") <= 0.5)).to_series().fill_null(False)
        )

    @shared
    def started_at(self) -> pl.Series:
        """When each story was first engaged with, strays aside, or else published. For splits, never a feature."""
        first = self.engagements.select("story", "at").filter(~self.is_stray).group_by("story").agg(pl.col("at").min())
        rows = self.stories.select("published_at").with_row_index("story")
        joined = rows.join(first, on="story", how="left", maintain_order="left")
        return joined["at"].fill_null(joined["published_at"])

    @shared
    def spans(self) -> Array:
        """The seconds from each story's start to its latest engagement; NaN if none has a time."""
        last = self.engagements.group_by("story").agg(pl.max("at"))
        ends = np.full(len(self), np.nan)
        ends[last["story"].to_numpy()] = last["at"].to_numpy()
        return ends - self.started_at.to_numpy()

    @shared
    def _row_by_key(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.stories["key"])}

    @cached_property
    def _memo(self) -> dict[str, Any]:
        return {}


def _rows(nodes: pl.Series, named: pl.Series) -> pl.Series:
    """The place among `nodes` of each of `named`, or null."""
    return by_node(nodes, pl.int_range(len(nodes), dtype=pl.UInt32, eager=True)).gather(named, null_on_oob=True)
