"""Twitter's v1.1 objects, as PHEME and the FakeNewsNet crawler saved them."""

import html
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from graphfnd.ingest.found import Cascade, Engagement, Profile, Record

NAMESPACE = "twitter"

_MONTHS = {
    name: f"{number:02}" for number, name in enumerate(re.findall("...", "JanFebMarAprMayJunJulAugSepOctNovDec"), 1)
}


class User(msgspec.Struct, frozen=True, gc=False):
    id: int
    screen_name: str | None = None
    description: str | None = None
    followers_count: int | None = None
    friends_count: int | None = None
    statuses_count: int | None = None
    verified: bool | None = None
    created_at: str | None = None

    def profile(self, at: int | None = None) -> Profile:
        return Profile(
            f"{NAMESPACE}:{self.id}",
            self.screen_name,
            self.description or None,
            self.followers_count,
            self.friends_count,
            self.statuses_count,
            self.verified,
            seconds(self.created_at),
            at,
        )


class Original(msgspec.Struct, gc=False):
    id: int


class Extension(msgspec.Struct, gc=False):
    full_text: str | None = None


class Tweet(msgspec.Struct, gc=False):
    id: int
    user: User
    created_at: str | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: Extension | None = None
    in_reply_to_status_id: int | None = None
    retweeted_status: Original | None = None

    @property
    def words(self) -> str | None:
        extended = self.extended_tweet.full_text if self.extended_tweet else None
        return html.unescape(extended or self.full_text or self.text or "") or None

    def post(self, kind: str, parent: int | str | None = None) -> Engagement:
        """`parent` stands in where the tweet names none. A retweet has no words of its own."""
        parent = (self.retweeted_status.id if self.retweeted_status else self.in_reply_to_status_id) or parent
        return Engagement(
            str(self.user.id),
            kind,
            str(self.id),
            None if parent is None else str(parent),
            seconds(self.created_at),
            None if kind == "repost" else self.words,
        )


def seconds(text: str | None) -> int | None:
    """Of a time such as `Wed Jan 07 11:06:08 +0000 2015`, whatever the machine's language."""
    try:
        _, month, day, clock, zone, year = (text or "").split()
        return int(datetime.fromisoformat(f"{year}-{_MONTHS[month]}-{day}T{clock}{zone}").timestamp())
    except (ValueError, KeyError):
        return None


def records(story: str, tweets: Iterable[tuple[Tweet, Engagement]]) -> Iterator[Record]:
    """The first copy of each tweet, and its author's profile."""
    posts: dict[int, Engagement] = {}
    profiles: dict[User, int] = {}
    for tweet, post in tweets:
        if tweet.id not in posts:
            posts[tweet.id] = post
            profiles[tweet.user] = max(post.at or 0, profiles.get(tweet.user, 0))
    yield from (user.profile(at or None) for user, at in profiles.items())
    yield Cascade.of(story, NAMESPACE, posts.values())
