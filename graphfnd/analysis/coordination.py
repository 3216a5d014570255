"""Accounts that repeatedly share the same stories within seconds of each other.

In Cypher this compares all pairs of a story's sharers. Sorted by time, each post need only be compared
with the few that follow it.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfnd.errors import InputError
from graphfnd.graph import Array, Graph
from graphfnd.records import key_parts
from graphfnd.store.base import Session

MAX_CLOSE_PAIRS = 50_000_000

_PAIRS_AT_ONCE = 2_000_000
_ENDS = ["account", "other_account"]


def coordinated_links(session: Session, seconds: int, stories: int, examples: int) -> pl.DataFrame:
    """A row for each pair of accounts. Linked accounts form a group, and the largest group is number 1."""
    # Numbers find the few accounts that matter. Only their posts are then read with keys and ids.
    numbered = session.read_each("read/timed-shares", session.read("read/story-nodes")["key"])
    paired = _posts_in_step(numbered, seconds, stories)["user"].unique()
    del numbered
    users = session.read("read/user-nodes").filter(pl.col("node").is_in(paired.implode()))["key"]
    posts, close = _repeated(session.read_each("read/timed-shares-by", users), seconds, stories)
    close = close.filter(pl.int_range(pl.len()).over(_ENDS) < examples)
    first, second = posts[close["first"]], posts[close["second"]]
    namespace, id = key_parts("story")
    evidence = pl.struct(story=id, post="post", other_post="other_post", seconds="gap", at="at", namespace=namespace)
    links = (
        close.with_columns(
            first["user"], first["story"], first["post"], first["at"], other=second["user"], other_post=second["post"]
        )
        .group_by(*_ENDS, "user", "other", "stories")
        .agg(posts=evidence)
    )
    links = links.with_columns(component=_components(links["account"].to_numpy(), links["other_account"].to_numpy()))
    links = links.with_columns(
        group_size=pl.col("user").append(pl.col("other")).n_unique().over("component").cast(pl.Int64),
        leader=pl.min("user").over("component"),
    ).sort("group_size", "leader", "stories", "user", "other", descending=[True, False, True, False, False])
    group = (pl.col("component").rle_id() + 1).cast(pl.Int64).alias("group")
    return links.select(group, "group_size", "user", "other", "stories", "posts")


def coordinated_sharers(graph: Graph, seconds: int = 10, stories: int = 3) -> Array:
    """For each story, how many accounts posted it in step with another that they often do that with."""
    posts = graph.engagements.filter(pl.col("kind") != "reply").select("user", "story", "at").drop_nulls()
    try:
        in_step = _posts_in_step(posts, seconds, stories)
    except InputError:  # With so many close pairs, closeness says nothing.
        return np.zeros(len(graph), int)
    return np.bincount(in_step.unique(["story", "user"])["story"], minlength=len(graph))


def _posts_in_step(posts: pl.DataFrame, seconds: int, stories: int) -> pl.DataFrame:
    posts, close = _repeated(posts, seconds, stories)
    return posts[pl.concat([close["first"], close["second"]])]


def _repeated(posts: pl.DataFrame, seconds: int, stories: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts that may matter, by story and time, and a row for each story of each coordinated pair."""
    posts = posts.filter(pl.len().over("user") >= stories).sort("story", "at", pl.exclude("story", "at"))
    posts = posts.with_columns(account=pl.col("user").rank("dense") - 1, number=pl.col("story").rle_id())
    # One pair of posts speaks for each story: the closest in time.
    close = (
        pl.concat(_close_pairs(posts, seconds))
        .filter(pl.len().over(_ENDS) >= stories)
        .sort("gap", "first", "second")
        .unique([*_ENDS, "number"], keep="first", maintain_order=True)
    )
    return posts, close.with_columns(stories=pl.len().over(_ENDS).cast(pl.Int64)).filter(pl.col("stories") >= stories)


def _close_pairs(posts: pl.DataFrame, seconds: int) -> Iterator[pl.DataFrame]:
    account, number, at = (posts[name].to_numpy() for name in ("account", "number", "at"))
    clock = (number.astype(np.int64) << 40) + at  # One story's times never come near another's.
    followers = np.searchsorted(clock, clock + seconds, "right") - np.arange(len(clock)) - 1
    if followers.sum() > MAX_CLOSE_PAIRS:
        raise InputError(
            f"Over {MAX_CLOSE_PAIRS:,} pairs of posts lie within {seconds} s. Lower seconds, or raise stories."
        )
    cuts = np.flatnonzero(np.diff(followers.cumsum() // _PAIRS_AT_ONCE))
    for part in np.split(np.arange(len(clock)), cuts):
        counts = followers[part]
        earlier = np.repeat(part, counts)
        later = earlier + 1 + np.arange(len(earlier)) - np.repeat(counts.cumsum() - counts, counts)
        in_order = account[earlier] < account[later]
        first, second = np.where(in_order, [earlier, later], [later, earlier]).astype(np.uint32)
        pairs = {"account": account[first], "other_account": account[second], "number": number[first]}
        table = pl.DataFrame(pairs | {"first": first, "second": second, "gap": at[later] - at[earlier]})
        yield table.filter(pl.col("account") != pl.col("other_account"))


def _components(one: Array, other: Array) -> Array:
    size = int(other.max(initial=0)) + 1
    links = sparse.coo_array((np.ones(len(one)), (one, other)), shape=(size, size))
    return connected_components(links, directed=False)[1][one]
