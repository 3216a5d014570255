"""The Weibo sets that come with reposts: CED and Ma et al. 2016."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

import msgspec

from graphfnd.ingest.found import Cascade, Engagement, Label, Profile, Record, Story
from graphfnd.ingest.readers import twitter
from graphfnd.ingest.source import Folder, Source
from graphfnd.records import FAKE, REAL

USER_NAMESPACE = "weibo"
CHINA = timezone(timedelta(hours=8))

_CED, _MA = "weibo-ced", "weibo-ma2016"
_CED_FOLDERS = {"rumor-repost": FAKE, "non-rumor-repost": REAL}
_YEARLESS = re.compile(r"(\d+)月(\d+)日 (\d+):(\d+)")
_EVENT_LINE = re.compile(r"eid:(\d+)\s+label:([01])\b")
# What the app fills in when someone reposts without a word.
_NO_COMMENT = {"", "转发微博", "转发微博。", "轉發微博", "轉發微博。", "Repost"}


class _CedAuthor(msgspec.Struct):
    followers: int | None = None
    friends: int | None = None
    messages: int | None = None
    verified: bool | None = None
    time: int | None = None


class _CedPost(msgspec.Struct):
    text: str
    time: int | str | None = None
    user: _CedAuthor | str | None = None


class _CedRepost(msgspec.Struct, gc=False):
    uid: str | int
    mid: str
    parent: str | None = None
    text: str = ""
    date: str = ""


class _MaPost(msgspec.Struct, gc=False):
    uid: int | str
    mid: int | str
    parent: int | str | None = None
    t: int | None = None
    text: str = ""
    picture: str | None = None
    screen_name: str | None = None
    followers_count: int | None = None
    friends_count: int | None = None
    statuses_count: int | None = None
    verified: bool | None = None
    user_created_at: int | None = None


def china_seconds(text: str) -> int | None:
    """Of a time such as `2013-07-05 12:20`, which Weibo gives without a zone."""
    try:
        return int(datetime.fromisoformat(f"{text}+08:00").timestamp())
    except ValueError:
        return None


def ced(folder: Folder, source: Source) -> Iterator[Record]:
    """original-microblog/N_MID_UID.json, and its reposts in the folder that gives the label."""
    for path in folder.named(".json") if folder.path.name == "original-microblog" else []:
        if len(parts := path.stem.split("_")) != 3:
            source.reject(path, "not named NUMBER_POST_AUTHOR.json; restore its name")
            continue
        if (post := source.read_json(path, _CedPost)) is None:
            continue
        _, id, author = parts
        key = f"{_CED}:{id}"
        posted = twitter.seconds(post.time) if isinstance(post.time, str) else post.time
        yield Story(key, _CED, text=post.text, published_at=posted)
        yield Cascade.of(key, USER_NAMESPACE, [Engagement(author, "post", id, at=posted)])
        if isinstance(user := post.user, _CedAuthor):
            counts = (user.followers, user.friends, user.messages)
            yield Profile(f"{USER_NAMESPACE}:{author}", None, None, *counts, user.verified, user.time)
        for name, label in _CED_FOLDERS.items():
            if (listing := folder.path.parent / name / path.name).exists():
                yield Label(key, label)
                reposts = source.read_json(listing, list[_CedRepost]) or []
                yield Cascade(
                    key,
                    USER_NAMESPACE,
                    user=[str(repost.uid) for repost in reposts],
                    kind=["repost"] * len(reposts),
                    post=[repost.mid for repost in reposts],
                    parent=[repost.parent or id for repost in reposts],
                    at=[china_seconds(repost.date) or _yearless(repost.date, posted) for repost in reposts],
                    text=[None if repost.text in _NO_COMMENT else repost.text for repost in reposts],
                )


def ma(folder: Folder, source: Source) -> Iterator[Record]:
    """Weibo.txt, which has the labels, and Weibo/ID.json for each event."""
    if "Weibo.txt" not in folder.files:
        return
    listing = folder.path / "Weibo.txt"
    for number, line in enumerate(source.read_lines(listing), 1):
        if not (event := _EVENT_LINE.match(line)):
            if line.strip():
                source.reject(f"{listing}, line {number}", "expected eid:ID, then label:0 or label:1")
        elif posts := source.read_json(folder.path / "Weibo" / f"{event[1]}.json", list[_MaPost]):
            yield from _ma_event(f"{_MA}:{event[1]}", posts)
            yield Label(f"{_MA}:{event[1]}", FAKE if event[2] == "1" else REAL)


def _ma_event(key: str, posts: list[_MaPost]) -> Iterator[Record]:
    first = posts[0]
    yield Story(key, _MA, text=first.text, image_url=first.picture, published_at=first.t)
    for post in posts:
        counts = (post.followers_count, post.friends_count, post.statuses_count)
        yield Profile(
            f"{USER_NAMESPACE}:{post.uid}",
            post.screen_name,
            None,
            *counts,
            post.verified,
            post.user_created_at,
        )
    yield Cascade(
        key,
        USER_NAMESPACE,
        user=[str(post.uid) for post in posts],
        kind=["post"] + ["repost"] * (len(posts) - 1),
        post=[str(post.mid) for post in posts],
        parent=[None if post.parent is None else str(post.parent) for post in posts],
        at=[post.t for post in posts],
        text=[None if post is first or post.text in _NO_COMMENT else post.text for post in posts],
    )


def _yearless(text: str, posted: int | None) -> int | None:
    """The first such day and time that is not before the post."""
    if posted is None or not (found := _YEARLESS.fullmatch(text)):
        return None
    year = datetime.fromtimestamp(posted, CHINA).year
    month, day, hour, minute = (part.zfill(2) for part in found.groups())
    times = (china_seconds(f"{year + later}-{month}-{day} {hour}:{minute}") for later in range(5))
    return next((time for time in times if time is not None and time >= posted - 60), None)
