"""X API v1.1: tweets, and a stream's notices."""

import html
from collections.abc import Sequence

from graphfnd.ingest.posts.platform import Author, Card, Found, Json, Platform, Post, Time, dig
from graphfnd.ingest.readers.twitter import NAMESPACE

OWN_HOSTS = ("x.com", "t.co", "twimg.com")
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}


def fits(record: Json) -> bool:
    if isinstance(user := record.get("user"), dict):
        return "created_at" in record and ("id_str" in record or "screen_name" in user)
    return len(record) == 1 and isinstance(notice := next(iter(record.values())), dict) and _is_notice(record, notice)


def read(tweet: Json, seen_at: Time = None) -> Found:
    """An included tweet shows its author as they were at the time of the one that includes it."""
    if "user" not in tweet:
        if deleted := dig(tweet, "delete", "status"):
            yield Post(_id(deleted, "id") or deleted["id"], deleted=True)
        return
    id, user, whole = _id(tweet, "id") or tweet["id"], tweet["user"], tweet.get("extended_tweet") or tweet
    seen_at, author = seen_at or tweet["created_at"], _id(user, "id")
    retweeted, quoted = tweet.get("retweeted_status"), tweet.get("quoted_status")
    if retweeted:
        yield Post(id, author, tweet["created_at"], None, "repost", _id(retweeted, "id"))
    else:
        replied_to = _id(tweet, "in_reply_to_status_id")
        parent = replied_to or _id(tweet, "quoted_status_id") or (_id(quoted, "id") if quoted else None)
        yield Post(
            id,
            author,
            tweet["created_at"],
            html.unescape(whole.get("full_text") or whole.get("text") or ""),
            "reply" if replied_to else "repost" if parent else "post",
            parent,
            tweet.get("conversation_id_str") if replied_to else None,
            [_card(link) for link in dig(whole, "entities", "urls") or ()],
        )
        if history := tweet.get("edit_history"):
            yield from replaced(id, history["edit_tweet_ids"])
    if author:
        yield Author(
            author,
            user.get("screen_name"),
            user.get("description"),
            user.get("followers_count"),
            user.get("friends_count"),
            user.get("statuses_count"),
            user.get("verified"),
            user.get("created_at"),
            seen_at,
        )
    for original in (retweeted, quoted):
        if original and "user" in original:
            yield from read(original, seen_at)


def replaced(id: str, editions: Sequence[str]) -> Found:
    """An edit gives a tweet a new id. The earlier ones go, and what answered them follows to the new one."""
    return (Post(earlier, root=id, deleted=True) for earlier in editions if int(earlier) < int(id))


def _is_notice(record: Json, notice: Json) -> bool:
    return next(iter(record)) in _NOTICES and "tweet" not in notice  # That is a deletion in v2.


def _card(link: Json) -> Card:
    page = link.get("unwound") or {}
    return Card(page.get("url") or link.get("expanded_url"), page.get("title"), page.get("description"))


def _id(record: Json, name: str) -> str | None:
    """The number may have been rounded by a program on the way."""
    return record.get(f"{name}_str") or (str(record[name]) if record.get(name) else None)


PLATFORM = Platform(NAMESPACE, OWN_HOSTS, read, fits)
