"""PHEME's nine-event, five-event and rumour-scheme releases, and pictures for their threads."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from graphfnd.ingest.found import Engagement, Follow, Label, Record, Story
from graphfnd.ingest.images import PICTURE_SUFFIXES
from graphfnd.ingest.readers import twitter
from graphfnd.ingest.source import Folder, Source, is_hidden
from graphfnd.ingest.tables.header import plain_name
from graphfnd.ingest.tables.table import read_rows
from graphfnd.records import FAKE, REAL, UNSURE

NAMESPACE = "pheme"

_CLASSES = {re.compile("rumou?rs?"): FAKE, re.compile("nonrumou?rs?"): REAL}
_SCHEME_FILES = {"who-follows-whom.dat", "retweets.json", "images.dat", "urls.dat"}


class _Annotation(msgspec.Struct):
    is_rumour: str | int | None = None
    misinformation: int | str | None = None
    true: int | str | None = None

    def label(self) -> str | None:
        return _class_of(self.is_rumour)

    def veracity(self) -> str:
        return FAKE if str(self.misinformation) == "1" else REAL if str(self.true) == "1" else UNSURE


def threads(folder: Folder, source: Source) -> Iterator[Record]:
    """EVENT/[rumours|non-rumours]/ID/source-tweet[s]/ID.json, and what lies beside that folder."""
    if folder.path.name not in ("source-tweets", "source-tweet") or not (files := folder.named(".json")):
        return
    if (tweet := source.read_json(files[0], twitter.Tweet)) is None:
        return
    thread, key = folder.path.parent, f"{NAMESPACE}:{tweet.id}"
    beside = {entry.name for entry in os.scandir(thread)}
    filed_as = _class_of(thread.parent.name)
    # Only the rumour-scheme release has no folder for the class. Its events lie in one for their language.
    if filed_as is None and not (thread.parent.parent.name in ("en", "de") or beside & _SCHEME_FILES):
        source.reject(thread, f"its folder {thread.parent.name!r} is neither rumours nor non-rumours; rename that")
        return
    event = (thread.parent.parent if filed_as else thread.parent).name.removesuffix("-all-rnr-threads")
    picture = _own_picture(thread, str(tweet.id), source) if "images" in beside else None
    yield Story(key, event, text=tweet.words, image=picture, published_at=twitter.seconds(tweet.created_at))

    annotation = source.read_json(thread / "annotation.json", _Annotation) if "annotation.json" in beside else None
    # Where the folder and the annotation disagree, both labels go in, and the story is reported and left unlabelled.
    labels = {filed_as, annotation and annotation.label()} - {None}
    yield from (Label(key, str(label)) for label in labels)
    if annotation and labels == {FAKE}:
        yield Label(key, annotation.veracity(), "veracity")

    yield from twitter.records(key, _conversation(tweet, thread, beside, source))
    if "who-follows-whom.dat" in beside:
        for follower, followed in _pairs(thread / "who-follows-whom.dat", source):
            yield Follow(f"{twitter.NAMESPACE}:{follower}", f"{twitter.NAMESPACE}:{followed}")


def pictures(folder: Folder, source: Source) -> Iterator[Record]:
    """A `tweet_id,image` table, or picture files named by tweet id."""
    offered = [(path.stem, path) for suffix in PICTURE_SUFFIXES for path in folder.named(suffix)]
    for path in folder.named(".csv") + folder.named(".tsv"):
        offered += [(id, folder.path / image) for id, image in read_rows(path, ["tweet_id", "image"], source) if image]
    if not offered:
        return
    known = set(source.known_stories()["key"])
    matched = {f"{NAMESPACE}:{id}": path for id, path in sorted(offered) if f"{NAMESPACE}:{id}" in known}
    if matched and len(matched) < len(offered):
        source.note(f"{len(offered) - len(matched):,} pictures in {folder.path} match no loaded thread or repeat one.")
    yield from (Story(key, image=path) for key, path in matched.items())


def _class_of(name: object) -> str | None:
    return next((label for pattern, label in _CLASSES.items() if pattern.fullmatch(plain_name(name))), None)


def _conversation(
    tweet: twitter.Tweet, thread: Path, beside: set[str], source: Source
) -> Iterator[tuple[twitter.Tweet, Engagement]]:
    yield tweet, tweet.post("post")._replace(parent=None, text=None)  # The story holds its words.
    for entry in os.scandir(thread / "reactions") if "reactions" in beside else []:
        if not is_hidden(entry.name) and (reply := source.read_json(entry.path, twitter.Tweet)):
            yield reply, reply.post("reply")
    if "retweets.json" in beside:
        path = thread / "retweets.json"
        for number, line in enumerate(source.read_lines(path), 1):
            if line.strip() and (retweet := source.parse_json(line, twitter.Tweet, f"{path}, line {number}")):
                yield retweet, retweet.post("repost", tweet.id)


def _own_picture(thread: Path, id: str, source: Source) -> Path | None:
    listing = thread / "images.dat"
    names = [name for owner, name in _pairs(listing, source) if owner == id] if listing.exists() else []
    return next((path for name in names if (path := thread / "images" / Path(name).name).is_file()), None)


def _pairs(path: Path, source: Source) -> Iterator[list[str]]:
    for number, line in enumerate(source.read_lines(path), 1):
        if len(pair := line.split()) == 2:
            yield pair
        elif pair:
            source.reject(f"{path}, line {number}", "expected two values with a tab between them")
