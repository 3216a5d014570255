"""schema.org's ClaimReview: reading published fact-checks from it, and writing the desk's verdicts as it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import polars as pl

from graphfnd.records import FAKE, REAL, UNSURE

_RATINGS = {FAKE: ("False", 1), UNSURE: ("Unproven", 2), REAL: ("True", 3)}
_CLAIM_CHARACTERS = 500


def read(value: Any) -> Iterator[dict[str, Any]]:
    """Those in JSON-LD, the Data Commons feed, or an answer of Google's Fact Check Tools API, however wrapped."""
    if isinstance(value, dict) and "claimReviewed" in value:
        rating, author = _first(value.get("reviewRating")), _first(value.get("author"))
        yield {
            "claim": _text(value["claimReviewed"]),
            "title": _text(value.get("headline") or value.get("name")),
            "rating": _text(rating, "alternateName"),
            "publisher": _text(author, "name", "url"),
            "url": _text(value.get("url")),
            "published_at": _text(value.get("datePublished")),
        }
    elif isinstance(value, dict) and isinstance(value.get("claimReview"), list):
        for review in (review for review in value["claimReview"] if isinstance(review, dict)):
            yield {
                "claim": _text(value.get("text")),
                "title": _text(review.get("title")),
                "rating": _text(review.get("textualRating")),
                "publisher": _text(review.get("publisher"), "name", "site"),
                "url": _text(review.get("url")),
                "published_at": _text(review.get("reviewDate")),
            }
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from read(inner)


def written(judged: pl.DataFrame, publisher: str | None) -> list[dict[str, Any]]:
    """`judged` has records.VERDICTS' columns, and the story's `words`, `link` and `published_at`. Notes and
    reviewers' names are the desk's own, and stay out."""
    reviews = []
    for verdict in judged.iter_rows(named=True):
        word, value = _RATINGS[verdict["label"]]
        rating = {"ratingValue": value, "worstRating": 1, "bestRating": 3} if verdict["label"] != UNSURE else {}
        claim = {
            "datePublished": _day(verdict["published_at"]),
            "appearance": _thing("CreativeWork", url=verdict["link"]),
        }
        review = _thing(
            "ClaimReview",
            url=verdict["url"],
            datePublished=_day(verdict["at"]),
            author=_thing("Organization", name=publisher),
            claimReviewed=verdict["words"][:_CLAIM_CHARACTERS],
            reviewRating=_thing("Rating", alternateName=verdict["rating"] or word, **rating),
            itemReviewed=_thing("Claim", **claim),
        )
        reviews.append({"@context": "https://schema.org", **(review or {})})
    return reviews


def _thing(kind: str, **properties: Any) -> dict[str, Any] | None:
    given = {name: value for name, value in properties.items() if value is not None}
    return {"@type": kind, **given} if given else None


def _day(seconds: float | None) -> str | None:
    return None if seconds is None else f"{datetime.fromtimestamp(seconds, UTC):%F}"


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list) else value


def _text(value: Any, *names: str) -> str | None:
    """JSON-LD may give any value as a list, or as an object with a language."""
    if isinstance(value := _first(value), dict):
        return next(filter(None, (_text(value.get(name)) for name in (*names, "@value"))), None)
    return value.encode(errors="replace").decode().strip() or None if isinstance(value, str) else None
