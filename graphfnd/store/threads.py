"""From posts to stories and engagements. Each result depends only on which posts there are, not on their order."""

import numpy as np
import numpy.typing as npt
import polars as pl

from graphfnd.records import ENGAGEMENTS, POSTS, STORIES, conform, longest

_EDITED = ("text", "title", "summary", "link", "url", "image_url")
_ERASED = ("user", "text", "title", "summary", "image_url")
_IS_LIVE = ~pl.col("deleted") & pl.any_horizontal(pl.col("user", "text", "title", "url").is_not_null())


def combined(copies: pl.DataFrame) -> pl.DataFrame:
    """One row for each post: its latest edition, in the fullest copy. A deleted one keeps only its place."""
    is_repeated = copies["key"].is_duplicated()
    is_latest = pl.col("edition") == pl.max("edition").over("key")
    repeated = copies.filter(is_repeated).with_columns(pl.when(is_latest).then(name) for name in _EDITED)
    merged = repeated.group_by("key").agg(
        *(longest(name) for name in (*_EDITED, "answers")),
        pl.min("at"),
        pl.max("story", "post", "parent", "kind", "user", "domain", "edition", "deleted"),
    )
    posts = pl.concat([copies.filter(~is_repeated), merged.select(list(POSTS))])
    return posts.with_columns(pl.when(~pl.col("deleted")).then(name) for name in _ERASED)


def homes(posts: pl.DataFrame) -> pl.Series:
    """Each post's story: that of the post it answers. Where the chain breaks off, the story has the missing post's
    key, and so is already the right one if that post comes with no link."""
    rows = posts.select("key", "answers", "link")
    parents = rows.select(answers="key").with_row_index("up")
    rows = rows.join(parents, on="answers", how="left", maintain_order="left")
    own = rows.select(pl.coalesce("answers", "link", "key")).to_series()
    up = rows.select(pl.coalesce("up", pl.int_range(pl.len()))).to_series().to_numpy()
    top = up
    for _ in range(len(up).bit_length()):
        if (top == (top := top[top])).all():
            break
    # Posts that answer each other in a circle have no first, so the least key stands in.
    circling = set(np.unique(top[up[top] != top]).tolist())
    while circling:
        circle = [circling.pop()]
        while (following := int(up[circle[-1]])) != circle[0]:
            circle.append(following)
        circling.difference_update(circle)
        own = own.scatter(circle, rows["key"].gather(circle).min())
    return own.gather(top).alias("story")


def connected(ties: npt.NDArray[np.uint64], asked: npt.NDArray[np.uint64]) -> npt.NDArray[np.int32]:
    """For each of `asked`, a number that it shares with all that it is tied to. Each is in some row of `ties`."""
    from scipy import sparse  # A small load need not wait for this.

    known, ends = np.unique(ties, return_inverse=True)
    links = sparse.coo_array((np.ones(len(ties), bool), tuple(ends.T)), shape=(len(known), len(known)))
    return sparse.csgraph.connected_components(links, directed=False)[1][np.searchsorted(known, asked)]


def stories(posts: pl.DataFrame) -> pl.DataFrame:
    """records.STORIES. A link takes the card of its earliest post that has one, or else that post's words."""
    live = posts.filter(_IS_LIVE)
    first = live.filter(pl.col("answers").is_null()).sort("at", "key", nulls_last=True)
    earliest = first.group_by("story").agg(pl.col("text", "url", "image_url").first(ignore_nulls=True), pl.first("at"))
    cards = first.drop_nulls("title").unique("story", keep="first").select("story", "title", "summary")
    topics = live.drop_nulls("domain").sort(pl.col("answers").is_not_null(), "at", "key", nulls_last=True)
    rows = live.select(pl.col("story").unique())
    for part in (earliest, cards, topics.unique("story", keep="first").select("story", "domain")):
        rows = rows.join(part, on="story", how="left")
    is_a_post = pl.col("story").is_in(first["key"].implode())
    text = pl.when(is_a_post | pl.col("title").is_null()).then("text").otherwise("summary")
    return conform(rows.with_columns(key="story", text=text, published_at="at"), STORIES)


def engagements(posts: pl.DataFrame) -> pl.DataFrame:
    """A post that is a story leaves its words to that."""
    own_words = pl.when(pl.col("key") != pl.col("story")).then("text")
    return conform(posts.drop_nulls("user").with_columns(text=own_words), ENGAGEMENTS)
