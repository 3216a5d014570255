"""FakeNewsNet: the crawler's folders, the propagation trees and the id lists. They join by story id."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from graphfnd.ingest.found import Cascade, Follow, Label, Record, Story
from graphfnd.ingest.limits import MAX_TREE_DEPTH
from graphfnd.ingest.readers import twitter
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.table import read_rows

NAMESPACE = "fakenewsnet"

_LABEL_FOLDER = re.compile(r"(fake|real)(?:[_ -].*)?", re.IGNORECASE)
_DOMAIN_AND_LABEL = re.compile(r"([a-z]+)_(fake|real)(?: ?\(?\d+\)?)?", re.IGNORECASE)
_ARTICLE_FILE = re.compile(r"news[ _]content\.json", re.IGNORECASE)
_NODE_KINDS = {2: "post", 3: "repost", 4: "reply"}
# The trees' retweet times lie seven hours after the times that their tweet ids encode.
_CLOCK_ERRORS = {2: 0, 3: 7 * 3600, 4: 0}


class Article(msgspec.Struct):
    title: str | None = None
    text: str | None = None
    url: str | None = None
    top_img: str | None = None
    publish_date: float | dict[str, float] | str | None = None

    def story(self, key: str, domain: str) -> Story:
        date = self.publish_date
        seconds = date.get("$date", 0) / 1000 if isinstance(date, dict) else date
        published = int(seconds) if isinstance(seconds, float) and 0 < seconds < 1e11 else None
        return Story(key, domain, self.title, self.text, self.url, None, self.top_img, published)


class _Node(msgspec.Struct, gc=False):
    type: int
    user: int | str
    tweet_id: int | str
    time: int | None = None
    children: list["_Node"] | None = None


class _Circle(msgspec.Struct):
    user_id: int
    followers: list[int] = []
    following: list[int] = []
    followees: list[int] = []


class _Retweets(msgspec.Struct):
    retweets: list[twitter.Tweet]


def articles(folder: Folder, source: Source) -> Iterator[Record]:
    """DOMAIN/LABEL/ID/news content.json"""
    for name in filter(_ARTICLE_FILE.fullmatch, folder.files):
        if (filed := _filing(folder.path)) is None:
            source.reject(folder.path / name, "not under SOURCE/fake or SOURCE/real; restore those folders")
        elif article := source.read_json(folder.path / name, Article):
            story, label = filed
            yield article.story(story.key, story.domain or "")
            yield label


def tweets(folder: Folder, source: Source) -> Iterator[Record]:
    """DOMAIN/LABEL/ID/tweets/*.json and .../retweets/*.json"""
    if folder.path.name not in ("tweets", "retweets") or (filed := _filing(folder.path.parent)) is None:
        return
    found = []
    for path in folder.named(".json"):
        if folder.path.name == "tweets":
            if tweet := source.read_json(path, twitter.Tweet):
                found.append((tweet, tweet.post("repost" if tweet.retweeted_status else "post")))
        elif shared := source.read_json(path, _Retweets):
            found += [(tweet, tweet.post("repost", path.stem.split()[0])) for tweet in shared.retweets]
    yield from filed
    yield from twitter.records(filed[0].key, found)


def profiles(folder: Folder, source: Source) -> Iterator[Record]:
    """user_profiles/*.json"""
    for path in folder.named(".json") if folder.path.name == "user_profiles" else []:
        if user := source.read_json(path, twitter.User):
            yield user.profile()


def follows(folder: Folder, source: Source) -> Iterator[Record]:
    """user_followers/*.json and user_following/*.json"""
    if folder.path.name == "user_timeline_tweets":
        source.note(f"{folder.path} was skipped: those tweets are about no story.")
    for path in folder.named(".json") if folder.path.name in ("user_followers", "user_following") else []:
        if circle := source.read_json(path, _Circle):
            own = f"{twitter.NAMESPACE}:{circle.user_id}"
            yield from (Follow(f"{twitter.NAMESPACE}:{other}", own) for other in circle.followers)
            yield from (Follow(own, f"{twitter.NAMESPACE}:{other}") for other in (*circle.following, *circle.followees))


def trees(folder: Folder, source: Source) -> Iterator[Record]:
    """DOMAIN_LABEL/ID.json"""
    if not (named := _DOMAIN_AND_LABEL.fullmatch(folder.path.name)):
        return
    domain, label = named[1].lower(), named[2].lower()
    for path in folder.named(".json"):
        if (root := source.read_json(path, _Node)) is None:
            continue
        key = f"{NAMESPACE}:{root.tweet_id if isinstance(root.tweet_id, str) else path.stem}"
        try:
            # User ids were drawn at random for each domain, so equal ids in two domains are two people.
            yield _cascade(root, key, f"{NAMESPACE}-{domain}")
        except ValueError as error:
            source.reject(path, str(error))
        else:
            yield Story(key, domain)
            yield Label(key, label)


def id_lists(folder: Folder, source: Source) -> Iterator[Record]:
    """DOMAIN_LABEL.csv"""
    for path in folder.named(".csv"):
        if not (named := _DOMAIN_AND_LABEL.fullmatch(path.stem)):
            continue
        source.note("The id lists hold titles and tweet ids only: no users, engagements or article text.")
        for id, title, url in read_rows(path, ["id", "title", "news_url"], source):
            key = f"{NAMESPACE}:{id}"
            yield Story(key, named[1].lower(), title, url=url)
            yield Label(key, named[2].lower())


def _filing(story_folder: Path) -> tuple[Story, Label] | None:
    if not (label := _LABEL_FOLDER.fullmatch(story_folder.parent.name)):
        return None
    key = f"{NAMESPACE}:{story_folder.name}"
    return Story(key, story_folder.parent.parent.name.lower()), Label(key, label[1].lower())


def _cascade(root: _Node, story: str, user_namespace: str) -> Cascade:
    """The root stands for the story and is no engagement."""
    level = root.children or []
    nodes = list(level)
    parents: list[str | None] = [None] * len(level)
    for _ in range(MAX_TREE_DEPTH):
        forks = [(str(node.tweet_id), node.children) for node in level if node.children]
        if not forks:
            break
        level = [child for _, children in forks for child in children]
        nodes += level
        parents += [parent for parent, children in forks for _ in children]
    else:
        raise ValueError(f"nested more than {MAX_TREE_DEPTH} levels deep")
    try:
        return Cascade(
            story,
            user_namespace,
            user=[str(node.user) for node in nodes],
            kind=[_NODE_KINDS[node.type] for node in nodes],
            post=[str(node.tweet_id) for node in nodes],
            parent=parents,
            at=[node.time and node.time - _CLOCK_ERRORS[node.type] for node in nodes],
        )
    except KeyError as error:
        raise ValueError(f"a node of type {error}, which is not tweet (2), retweet (3) or reply (4)") from None
