"""The Weibo sets without reposts: Jin et al. 2017 (EANN), its topic labels, and Weibo21."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from graphfnd.errors import InputError
from graphfnd.ingest.found import Cascade, Engagement, Label, Profile, Record, Story
from graphfnd.ingest.readers.pickles import pickled_rows
from graphfnd.ingest.readers.weibo_cascades import USER_NAMESPACE, china_seconds
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.table import read_rows
from graphfnd.records import FAKE, REAL

_JIN, _WEIBO21 = "weibo-jin2017", "weibo21"
_JIN_FILE = re.compile(r"(?:train|test)_(rumor|nonrumor)\.txt")
_JIN_HEADER = re.compile(r"\d+\|(?:[^|]*\|){13}")
_TOPIC_FILE = re.compile(r".*(?:_domain|_origin)\.csv")
_WEIBO21_FILE = re.compile(r"(train|val|test)\.(pkl|jsonl)")
_UNDETERMINED_TOPIC = "无法确定"


class _Weibo21Post(msgspec.Struct):
    content: str
    label: int
    category: str


def jin(folder: Folder, source: Source) -> Iterator[Record]:
    """Three lines a post: fields, picture addresses, text. The text may be blank."""
    for named in filter(None, map(_JIN_FILE.fullmatch, folder.files)):
        path = folder.path / named[0]
        pictures = {
            picture.name.lower(): picture
            for root in (folder.path, folder.path.parent)
            for picture in root.glob("*rumor_images/*")
        }
        lines, start = [*source.read_lines(path), "", ""], 0
        while start < len(lines) - 2:
            if _JIN_HEADER.match(lines[start]):
                # An editor may have removed the line of a blank text.
                has_text = not _JIN_HEADER.match(lines[start + 2])
                text = lines[start + 2] if has_text else None
                yield from _jin_post(lines[start], lines[start + 1], text, named[1] == "rumor", pictures)
                start += 2 + has_text
            else:
                if lines[start].strip():
                    source.reject(f"{path}, line {start + 1}", "expected a post's 15 fields with | between them")
                start += 1


def topics(folder: Folder, source: Source) -> Iterator[Record]:
    """MMDFND's topic labels. Their post ids are rounded beyond use, so posts are found by their pictures."""
    for name in filter(_TOPIC_FILE.fullmatch, folder.files):
        path = folder.path / name
        by_pictures: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for key, addresses, text in (
            source.known_stories().select("key", "image_url", "text").drop_nulls("image_url").rows()
        ):
            if key.startswith(f"{_JIN}:"):
                by_pictures[_picture_names(addresses)][key] = text or ""
        if not by_pictures:
            raise InputError(f"{path} gives topics to Jin's Weibo posts. Ingest those first, or in the same command.")
        for addresses, content, topic in read_rows(path, ["image_id", "content", "category"], source):
            if posts := _closest(by_pictures.get(_picture_names(addresses), {}), content or ""):
                yield from (Story(key, topic) for key in posts)
            else:
                source.reject(path, f"no loaded post has the pictures {addresses[:80]}")


def weibo21(folder: Folder, source: Source) -> Iterator[Record]:
    """The posts have no ids. One is made from the split and the text, the same for both file formats."""
    for named in filter(None, map(_WEIBO21_FILE.fullmatch, folder.files)):
        repeats: Counter[str] = Counter()
        for post in _weibo21_posts(folder.path / named[0], source):
            repeats[post.content] += 1
            digest = hashlib.sha256(f"{named[1]} {repeats[post.content]} {post.content}".encode()).hexdigest()
            key = f"{_WEIBO21}:w{digest[:15]}"
            yield Story(key, None if post.category == _UNDETERMINED_TOPIC else post.category, text=post.content)
            yield Label(key, FAKE if post.label else REAL)


def _jin_post(
    header: str, addresses: str, text: str | None, is_rumour: bool, pictures: dict[str, Path]
) -> Iterator[Record]:
    fields = [None if field == "null" else field for field in header.split("|")]
    id, name, url, _, time, _, _, _, _, author, _, *counts = fields[:14]
    key = f"{_JIN}:{id}"
    posted = int(time) // 1000 if time and time.isdecimal() else china_seconds(time or "")
    picture = next((pictures[name] for name in _picture_names(addresses) if name in pictures), None)
    yield Story(key, None, None, text, url, picture, addresses.removesuffix("null").rstrip("|"), posted)
    yield Label(key, FAKE if is_rumour else REAL)
    if author:
        followers, following, posts = (int(count) if count and count.isdecimal() else None for count in counts)
        yield Profile(f"{USER_NAMESPACE}:{author}", name, None, followers, following, posts)
        yield Cascade.of(key, USER_NAMESPACE, [Engagement(author, "post", id, at=posted)])


def _picture_names(addresses: str) -> tuple[str, ...]:
    names = (address.strip().rpartition("/")[2].lower() for address in addresses.split("|"))
    return tuple(name for name in names if name not in ("", "null"))


def _closest(posts: dict[str, str], content: str) -> list[str]:
    """Of posts with the same pictures, the one whose text is nearest. The topic files strip punctuation."""

    def distance(key: str) -> int:
        ours, theirs = (Counter(re.findall(r"[一-鿿]", text)) for text in (posts[key], content))
        return (ours - theirs).total() + (theirs - ours).total()

    return [min(sorted(posts), key=distance)] if posts else []


def _weibo21_posts(path: Path, source: Source) -> Iterable[_Weibo21Post]:
    if path.suffix == ".jsonl":
        lines = enumerate(source.read_lines(path), 1)
        parsed = (
            source.parse_json(line, _Weibo21Post, f"{path}, line {number}") for number, line in lines if line.strip()
        )
        return filter(None, parsed)
    try:
        content = source.read_bytes(path)
        return msgspec.convert(pickled_rows(content), list[_Weibo21Post], strict=False) if content else []
    except (InputError, msgspec.ValidationError) as error:
        source.reject(path, f"{error}; convert it to JSON Lines on a machine where you trust it")
        return []
