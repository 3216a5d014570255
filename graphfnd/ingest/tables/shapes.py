"""The three kinds of table that people load, how they are told apart, and whom a row is about."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from graphfnd.errors import InputError
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables import lists
from graphfnd.ingest.tables.header import Shape, Wanted, plain_name
from graphfnd.ingest.tables.table import Table, clean_id
from graphfnd.records import KINDS, words_of

LIKE_AN_ID = re.compile(r"(?i:key|nr|[gu]?uid)|(?!(?i:user|author)).*(?:[\W_](?i:id)|[a-z]I[Dd])")
KIND_WORDS = (
    {kind: kind for kind in KINDS}
    | {"tweet": "post", "comment": "reply"}
    | dict.fromkeys(("retweet", "share", "quote"), "repost")
)
COUNTS = ("followers", "following", "posts")
_PROFILE = ("name", "description", *COUNTS, "verified", "created_at")
_TWITTERS = {
    "screen_name": "name",
    "followers_count": "followers",
    "friends_count": "following",
    "statuses_count": "posts",
}

STORY_TABLE = Shape(
    ("id", "text", "title", "domain", "label", "published_at", "image", "url"), [("text", "title", "id")]
)
ENGAGEMENT_TABLE = Shape(
    ("news_id", "user_id", "at", "kind", "text", "post_id", "parent_id"), [("news_id",), ("user_id",)]
)
ACCOUNT_TABLE = Shape(
    ("user_id", *_PROFILE), [("user_id",), _PROFILE], {"id": "user_id", "username": "name", **_TWITTERS}
)


def _choose(names: Sequence[object], options: Options, path: Path) -> Shape:
    """The same for a file that is named as for one in a folder."""
    engagement, account, story = (shape.places(names, options) for shape in ANY_TABLE.shapes)
    if not ENGAGEMENT_TABLE.lacking(names, options):
        if story.get("id") == engagement["news_id"] or not options.header:  # Perhaps stories, with their authors.
            return (
                STORY_TABLE
                if {"text", "title"} & set(story) and len(story) + 1 >= len(engagement)
                else ENGAGEMENT_TABLE
            )
        if "title" in story or {"text", "label"} <= set(story):
            raise InputError(
                f"{path} has columns of both stories and engagements. If a row is a story, add "
                f"--column id={names[engagement['news_id'][0]]}; otherwise name it with --engagements."
            )
        return ENGAGEMENT_TABLE
    if {"text", "title", "label"} & set(story) or ACCOUNT_TABLE.lacking(names, options):
        return STORY_TABLE
    if account["user_id"] == story.get("id"):
        return ACCOUNT_TABLE if set(COUNTS) & set(account) else STORY_TABLE
    # Engagements often carry their author's profile, under a story column that has not been mapped.
    others = [str(name) for place, name in enumerate(names) if [place] not in account.values()]
    may_be_engagements = set(account) == {"user_id", "created_at"} or any(map(LIKE_AN_ID.fullmatch, others))
    if may_be_engagements and options.columns.get("news_id") != "":
        raise InputError(
            f"{path} has no column called news_id. Add --column news_id=NAME or, "
            "if a row is an account, --column news_id=."
        )
    return ACCOUNT_TABLE


ANY_TABLE = Wanted((ENGAGEMENT_TABLE, ACCOUNT_TABLE, STORY_TABLE), _choose)


def identities(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """With the bare ids of the `story` and the `user` that each row is about. A list of ids gives a row for each."""
    if table.shape is STORY_TABLE:
        words = rows.select(words_of("title", "text")).to_series()
        made = (hashlib.sha256(text.encode()).hexdigest()[:16] if text else None for text in words)
        return rows.with_columns(story=clean_id("id") if "id" in table.found else pl.Series(made, dtype=pl.String))
    if table.shape is ACCOUNT_TABLE:
        return rows.with_columns(user=clean_id("user_id"))
    for column in ("news_id", "user_id"):
        is_list = lists.is_list(column, plain_name(table.header.theirs[column]).endswith(("s", "list")))
        if rows[column].str.contains(r"[\s,;|\[{(]").any() and (many := rows.filter(is_list)).height:
            # One post's id cannot be that of them all.
            many = (
                many.with_columns(lists.ids(column), post_id=pl.lit(None, pl.String)).explode(column).drop_nulls(column)
            )
            rows = pl.concat([rows.filter(~is_list), many])
    return rows.with_columns(story=clean_id("news_id"), user=clean_id("user_id"))
