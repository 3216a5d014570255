"""Any other table of posts."""

import hashlib
import re

from graphfnd.ingest.posts.platform import Card, Found, Json, Platform, Post
from graphfnd.ingest.tables.header import Shape
from graphfnd.ingest.tables.shapes import KIND_WORDS
from graphfnd.records import OWN_NAMESPACE

_ALIASES = {
    "post_id": ("id", "tweet_id", "status_id"),
    "user_id": ("account_id", "author_id", "author", "username", "user"),
    "at": ("created_at", "timestamp", "date", "time"),
    "text": ("full_text", "message", "content", "body"),
    "url": ("link", "url_id"),
    "parent_id": ("in_reply_to_id", "in_reply_to_status_id"),
}
_IN_TEXT = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)'…]""")

TABLE = Shape(
    (*_ALIASES, "title", "kind", "domain"),
    [("user_id",), ("text", "url", "title", "parent_id")],
    {alias: ours for ours, aliases in _ALIASES.items() for alias in aliases},
)


def read(row: Json) -> Found:
    user, parent, text = row["user_id"], row["parent_id"], row["text"]
    if (kind := KIND_WORDS.get((row["kind"] or "post").lower())) is None:
        raise ValueError(f"the kind {row['kind']!r} is not post, repost or reply")
    id = row["post_id"] or hashlib.sha256(repr([user, row["at"], text, row["url"], parent]).encode()).hexdigest()[:16]
    cards = [Card(url) for url in (row["url"], *_IN_TEXT.findall(text or "")) if url]
    kind = "reply" if parent and kind == "post" else kind
    yield Post(id, None if user == "[deleted]" else user, row["at"], text, kind, parent, None, cards, row["title"])


PLATFORM = Platform(OWN_NAMESPACE, (), read, table=TABLE)
