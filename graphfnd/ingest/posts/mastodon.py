"""Mastodon: statuses, and the streaming API's events. An account is `name@server`, which is the same everywhere."""

import html
import json
import re
from urllib.parse import urlsplit

from graphfnd.ingest.posts.platform import Author, Card, Found, Json, Platform, Post, dig, microseconds

_LINK = re.compile(r'<a (?![^>]*class="[^"]*(?:mention|hashtag))[^>]*?href="([^"]+)"')
# Any host may be a server, so its own posts and pictures are known by their paths.
_OWN = re.compile(r"/(?:@[^/]+|users/[^/]+/statuses)/\d+/?$|/tags/[^/]+$|/media_attachments/")


def fits(record: Json) -> object:
    return ("content" in record and dig(record, "account", "acct")) or ("event" in record and "payload" in record)


def read(status: Json) -> Found:
    if "payload" in status:
        if status["event"] == "delete":
            yield Post(str(status["payload"]), deleted=True)
        elif status["event"] in ("update", "status.update"):
            yield from read(json.loads(own) if isinstance(own := status["payload"], str) else own)
        return
    if status.get("visibility") == "direct":
        return
    id, account, at = str(status["id"]), status["account"], status["created_at"]
    user = account["acct"] if "@" in account["acct"] else f"{account['acct']}@{urlsplit(account['url']).hostname}"
    original = status.get("reblog") or dig(status, "quote", "quoted_status")
    if status.get("reblog"):
        yield Post(id, user, at, None, "repost", str(original["id"]))
    else:
        replied_to, page = status.get("in_reply_to_id"), status.get("card")
        parent = replied_to or dig(original, "id") or dig(status, "quote", "quoted_status_id")
        cards = [Card(page["url"], page.get("title"), page.get("description"), page.get("image"))] if page else []
        cards += [Card(html.unescape(url)) for url in _LINK.findall(status["content"])]
        yield Post(
            id,
            user,
            at,
            f"{status.get('spoiler_text') or ''}\n{_plain(status['content'])}",
            "reply" if replied_to else "repost" if parent else "post",
            parent and str(parent),
            cards=[card for card in cards if not _OWN.search(card.url or "")],
            edition=microseconds(status.get("edited_at")),
        )
    yield Author(
        user,
        account.get("username"),
        _plain(account.get("note") or ""),
        account.get("followers_count"),
        account.get("following_count"),
        account.get("statuses_count"),
        None,
        account.get("created_at"),
        status.get("edited_at") or at,
    )
    if original:
        yield from read(original)


def _plain(markup: str) -> str:
    """Servers allow only a few tags, and escape all else."""
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"<br ?/?>|</p>", "\n", markup)))


PLATFORM = Platform("mastodon", (), read, fits)
