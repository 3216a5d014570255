"""X API v2: pages as twarc2 saves them, flattened tweets, and a stream's events."""

import html

from graphfnd.ingest.posts import x_v1
from graphfnd.ingest.posts.platform import Author, Card, Found, Json, Platform, Post, Time, dig

_OF_A_TWEET = ("edit_history_tweet_ids", "conversation_id", "public_metrics", "referenced_tweets", "__twarc")


def fits(record: Json) -> bool:
    if "text" in record:
        return "author_id" in record and any(name in record for name in _OF_A_TWEET)
    is_page = dig(record, "includes", "users") or dig(record, "meta", "result_count") is not None
    return bool(is_page or "__twarc" in record or dig(record, "data", "delete", "tweet"))


def read(record: Json) -> Found:
    if deleted := dig(record, "data", "delete", "tweet"):
        yield Post(deleted["id"], deleted=True)
        return
    data = record if "text" in record else record.get("data") or []
    tweets, included = data if isinstance(data, list) else [data], record.get("includes") or {}
    seen_at = dig(record, "__twarc", "retrieved_at") or max((own.get("created_at", "") for own in tweets), default=None)
    for tweet in (*tweets, *included.get("tweets", ())):
        yield from _tweet(tweet, seen_at)
    yield from (_author(user, seen_at) for user in included.get("users", ()))


def _tweet(tweet: Json, seen_at: Time) -> Found:
    answered = {other["type"]: other["id"] for other in tweet.get("referenced_tweets") or ()}
    id, user, at, whole = tweet["id"], tweet.get("author_id"), tweet.get("created_at"), tweet.get("note_tweet") or tweet
    if "retweeted" in answered:
        yield Post(id, user, at, None, "repost", answered["retweeted"])
    else:
        replied_to = answered.get("replied_to")
        yield Post(
            id,
            user,
            at,
            html.unescape(whole["text"]),
            "reply" if replied_to else "repost" if answered else "post",
            replied_to or answered.get("quoted"),
            tweet.get("conversation_id") if replied_to else None,
            sorted(map(_card, _links(tweet) + _links(tweet.get("note_tweet"))), key=lambda card: not card.title),
        )
        yield from x_v1.replaced(id, tweet.get("edit_history_tweet_ids") or ())
    # Flattening moves what a page includes into each tweet.
    if dig(tweet, "author", "id"):
        yield _author(tweet["author"], seen_at)
    for other in tweet.get("referenced_tweets") or ():
        if "text" in other:
            yield from _tweet(other, seen_at)


def _links(tweet: Json | None) -> list[Json]:
    return dig(tweet, "entities", "urls") or []


def _card(link: Json) -> Card:
    picture = next((image["url"] for image in link.get("images") or ()), None)
    return Card(
        link.get("unwound_url") or link.get("expanded_url"), link.get("title"), link.get("description"), picture
    )


def _author(user: Json, seen_at: Time) -> Author:
    counts = user.get("public_metrics") or {}
    return Author(
        user["id"],
        user.get("username"),
        user.get("description"),
        counts.get("followers_count"),
        counts.get("following_count"),
        counts.get("tweet_count"),
        user.get("verified"),
        user.get("created_at"),
        seen_at,
    )


PLATFORM = Platform(x_v1.PLATFORM.namespace, x_v1.OWN_HOSTS, read, fits)
