"""CrowdTangle's CSV of Facebook posts."""

import re

from graphfnd.ingest.posts.platform import Author, Card, Found, Json, Platform, Post
from graphfnd.ingest.tables.header import Shape

_CARD = ("final_link", "link", "link_text", "description")
_PAGE = ("facebook_id", "page_name", "page_description", "followers_at_posting", "page_created")

TABLE = Shape(
    ("url", "message", "at", "domain", *_CARD, *_PAGE),
    [("facebook_id",), ("url",), ("message",)],
    {"post_created": "at", "created": "at", "group_name": "page_name"},
    borrowing=["domain"],
)


def read(row: Json) -> Found:
    id, user = row["url"].rstrip("/").rpartition("/")[2], row["facebook_id"]
    card = Card(row["final_link"] or row["link"], row["link_text"], row["description"])
    yield Post(id, user, row["at"], row["message"], cards=[card])
    if user:
        followers = re.sub(r"\D", "", row["followers_at_posting"] or "")
        yield Author(
            user,
            row["page_name"],
            row["page_description"],
            int(followers) if followers else None,
            created_at=row["page_created"],
            profile_at=row["at"],
        )


PLATFORM = Platform("facebook", ("facebook.com", "fb.com", "fb.watch", "fb.me", "fbcdn.net"), read, table=TABLE)
