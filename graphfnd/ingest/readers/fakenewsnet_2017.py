"""FakeNewsNet's 2017 release, in its own folders or flattened as on Kaggle."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from graphfnd.ingest.found import Cascade, Follow, Label, Record, Story
from graphfnd.ingest.readers.fakenewsnet import Article
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.table import read_rows

NAMESPACE = "fakenewsnet-2017"

_STORY_ID = re.compile(r"([A-Za-z]+)_(Fake|Real)_\d+")
_FLAT_FILE = re.compile(r"([A-Za-z]+)_(fake|real)_news_content\.csv")


def release(folder: Folder, source: Source) -> Iterator[Record]:
    for name in folder.files:
        path = folder.path / name
        if name.endswith("-Webpage.json") and (named := _STORY_ID.match(name)):
            if article := source.read_json(path, Article):
                yield from _labelled(named, article)
        elif named := _FLAT_FILE.fullmatch(name):
            yield from _flat_articles(path, named[1], named[2], source)
        elif name.endswith("NewsUser.txt"):
            yield from _social(folder.path, name.removesuffix("NewsUser.txt"), source)


def _labelled(id: re.Match[str], article: Article | None = None) -> tuple[Story, Label]:
    key = f"{NAMESPACE}:{id[0]}"
    return (article or Article()).story(key, id[1].lower()), Label(key, id[2].lower())


def _flat_articles(path: Path, outlet: str, filed_as: str, source: Source) -> Iterator[Record]:
    """The label comes from the id: Kaggle's PolitiFact fake file is a copy of the real one."""
    for id, title, text, url, image, date in read_rows(
        path, ["id", "title", "text", "url", "top_img", "publish_date"], source
    ):
        if not (named := _STORY_ID.match(f"{outlet}_{id}")):
            source.reject(path, f"the id {id[:40]!r} is not like Fake_1-Webpage")
            continue
        if named[2].lower() != filed_as:
            source.note(
                f"{path} holds {named[2].lower()} stories, not {filed_as} ones. They are labelled by their ids."
            )
        milliseconds = re.search(r"\d+", date or "")
        published = int(milliseconds[0]) / 1000 if milliseconds else None
        yield from _labelled(named, Article(title, text, url, image, published))


def _social(folder: Path, outlet: str, source: Source) -> Iterator[Record]:
    """The edge files name stories and users by their line in News.txt and User.txt."""

    def listed(name: str) -> dict[str, str]:
        flat = folder / f"{outlet}{name}"
        lines = source.read_lines(flat if flat.exists() else folder / name)
        return {str(number): line.strip() for number, line in enumerate(lines, 1) if line.strip()}

    def edges(name: str, starts: dict[str, str], ends: dict[str, str]) -> Iterator[tuple[str, str]]:
        path = folder / f"{outlet}{name}"
        for number, line in enumerate(source.read_lines(path) if path.exists() and starts and ends else [], 1):
            start, end, *_ = [*line.split(), "", ""]
            if start in starts and end in ends:
                yield starts[start], ends[end]
            elif line.strip():
                source.reject(f"{path}, line {number}", "names a line that News.txt or User.txt does not have")

    stories, users = listed("News.txt"), listed("User.txt")
    for id in stories.values():
        if named := _STORY_ID.fullmatch(id):
            yield from _labelled(named)
    sharers = defaultdict(list)
    for id, user in edges("NewsUser.txt", stories, users):
        sharers[id].append(user)
    for id, audience in sharers.items():
        yield Cascade(f"{NAMESPACE}:{id}", NAMESPACE, audience, ["post"] * len(audience))
    for follower, followed in edges("UserUser.txt", users, users):
        yield Follow(f"{NAMESPACE}:{follower}", f"{NAMESPACE}:{followed}")
