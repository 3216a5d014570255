"""Reddit's submissions and comments, from the dumps or the API, as JSON or as a table."""

import html

from graphfnd.ingest.posts.platform import Author, Card, Found, Json, Platform, Post
from graphfnd.ingest.tables.header import Shape

_GONE = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")
_SUBMISSION, _COMMENT = "t3_", "t1_"

TABLE = Shape(
    (
        "id",
        "author",
        "subreddit",
        "title",
        "selftext",
        "body",
        "url",
        "parent_id",
        "link_id",
        "crosspost_parent",
        "at",
        "domain",
    ),
    [("id",), ("author",), ("subreddit",), ("title", "body")],
    dict.fromkeys(("created_utc", "created", "created_datetime", "created_at", "timestamp"), "at"),
    borrowing=["domain"],
)


def fits(record: Json) -> bool:
    return "subreddit" in record and "author" in record and "id" in record and ("title" in record or "body" in record)


def read(record: Json) -> Found:
    id, user, at = _bare(record["id"]), _present(record["author"]), record.get("created_utc") or record.get("at")
    edition = int(float(record.get("edited") or 0))
    if record.get("title") is None:
        parent = record.get("parent_id") or record.get("link_id")
        prefixes = _COMMENT, _COMMENT if parent and parent.startswith(_COMMENT) else ""
        root, text = record.get("link_id") and _bare(record["link_id"]), _present(record.get("body"))
        yield Post(id, user, at, text, "reply", parent and _bare(parent), root, edition=edition, prefixes=prefixes)
    else:
        parent = record.get("crosspost_parent") and _bare(record["crosspost_parent"])
        text, title, cards = _present(record.get("selftext")), _present(record["title"]), [Card(record.get("url"))]
        yield Post(id, user, at, text, "repost" if parent else "post", parent, None, cards, title, edition)
        for original in record.get("crosspost_parent_list") or ():
            yield from read(original)
    if user:
        yield Author(user, user, created_at=record.get("author_created_utc"))


def _bare(name: str) -> str:
    return name.removeprefix(_SUBMISSION).removeprefix(_COMMENT)


def _present(text: str | None) -> str | None:
    return html.unescape(text) if text and text not in _GONE else None


PLATFORM = Platform("reddit", ("reddit.com", "redd.it", "redditmedia.com", "reddituploads.com"), read, fits, TABLE)
