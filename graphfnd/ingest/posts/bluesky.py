"""Bluesky: post views, the items of a feed, and Jetstream's events. A post's id is its at:// address."""

from graphfnd.ingest.posts.platform import Author, Card, Found, Json, Platform, Post, Time, dig, microseconds

_POST, _REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"


def fits(record: Json) -> object:
    return ("did" in record and "time_us" in record) or _is_view(record) or dig(record, "reason", "by", "did")


def read(record: Json) -> Found:
    if "time_us" in record:
        yield from _event(record["did"], record.get("commit") or {}, record["time_us"])
    elif _is_view(record):
        yield from _view(record)
    else:
        reason, original = record["reason"], record["post"]["uri"]
        user, at = reason["by"]["did"], reason["indexedAt"]
        yield Post(reason.get("uri") or f"{user}/reposted/{original}", user, at, None, "repost", original)
        yield _author(reason["by"], at)
        for view in filter(_is_view, (record["post"], dig(record, "reply", "parent"), dig(record, "reply", "root"))):
            yield from _view(view)


def _is_view(record: Json | None) -> bool:
    return record is not None and "uri" in record and "record" in record and bool(dig(record, "author", "did"))


def _event(user: str, commit: Json, time: int) -> Found:
    if (collection := commit.get("collection")) not in (_POST, _REPOST):
        return
    id = f"at://{user}/{collection}/{commit['rkey']}"
    if commit["operation"] == "delete":
        yield Post(id, deleted=True)
    elif collection == _REPOST:
        yield Post(id, user, commit["record"].get("createdAt"), None, "repost", commit["record"]["subject"]["uri"])
    else:
        yield _post(id, user, commit["record"], time)


def _view(view: Json) -> Found:
    """A quoted post's view calls its record `value`."""
    record, shown = view.get("record") or view["value"], view.get("embed") or next(iter(view.get("embeds") or ()), None)
    picture = dig(shown, "external", "thumb") or dig(shown, "media", "external", "thumb")
    yield _post(view["uri"], view["author"]["did"], record, microseconds(view.get("indexedAt")), picture)
    yield _author(view["author"], view.get("indexedAt"))
    quoted = dig(shown, "record", "record") or dig(shown, "record")
    if dig(quoted, "value", "$type") == _POST:
        yield from _view(quoted)


def _post(id: str, user: str, record: Json, edition: int, picture: str | None = None) -> Post:
    embed, replied_to = record.get("embed"), dig(record, "reply", "parent", "uri")
    quoted = dig(embed, "record", "record", "uri") or dig(embed, "record", "uri") or ""
    parent = replied_to or (quoted if f"/{_POST}/" in quoted else None)  # Feeds and lists are embedded likewise.
    page = dig(embed, "external") or dig(embed, "media", "external")
    cards = [Card(page.get("uri"), page.get("title"), page.get("description"), picture)] if page else []
    cards += [Card(part["uri"]) for facet in record.get("facets") or () for part in facet["features"] if "uri" in part]
    kind = "reply" if replied_to else "repost" if parent else "post"
    root = dig(record, "reply", "root", "uri")
    return Post(id, user, record.get("createdAt"), record.get("text"), kind, parent, root, cards, edition=edition)


def _author(author: Json, seen_at: Time) -> Author:
    status = dig(author, "verification", "verifiedStatus")
    return Author(
        author["did"],
        author.get("handle"),
        author.get("description"),
        author.get("followersCount"),
        author.get("followsCount"),
        author.get("postsCount"),
        status == "valid" if status else None,
        author.get("createdAt"),
        seen_at,
    )


PLATFORM = Platform("bluesky", ("bsky.app", "bsky.social"), read, fits)
