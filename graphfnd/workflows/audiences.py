"""Lists of accounts: those that domains have in common, those that spread fakes, and those that move in step.

The queries behind them take seconds, so they run in the background and their rows are kept.
"""

import threading
import time
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import polars as pl

from graphfnd.analysis import search
from graphfnd.errors import NotFoundError, require_known
from graphfnd.store import questions
from graphfnd.workflows import asking
from graphfnd.workspace import Workspace

_EVERY = 2**31 - 1
_SOURCES = {
    "overlap": "domain-overlap",
    "transfer": "fake-share-transfer",
    "common": "common-users",
    "both": "bridge-users",
    "spreaders": "top-spreaders",
    **dict.fromkeys(("groups", "members", "links", "link"), "coordinated-sharing"),
}
_ACCOUNT = ("user", "namespace", "name")
_OTHER = ("other", "other_namespace", "other_name")
# New verdicts change the fake shares, but not enough to ask again after each one.
_FRESH_SECONDS = 600
_ANSWERS_KEPT = 16


class Listing(NamedTuple):
    rows: pl.DataFrame
    at: float  # when it was worked out


class _Asked(NamedTuple):
    revision: float
    at: float
    rows: Future[pl.DataFrame]


class Audiences:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._asked: OrderedDict[tuple[str, ...], _Asked] = OrderedDict()

    def listing(self, name: str, one: str = "", other: str = "", patience: float | None = None) -> Listing | None:
        """None if it is still being worked out after `patience` seconds. For `both`, `one` and `other` are domains.
        For a group's `members` and `links`, `one` is any member's key; for a `link`, they are its two accounts'."""
        require_known("list", name, _SOURCES)
        asked = self._ask(_SOURCES[name], *((one, other) if name == "both" else ()))
        if not wait([asked.rows], patience).done:
            return None
        rows = asked.rows.result()
        if name == "link":
            return Listing(self._posts(rows, one, other), asked.at)
        if name == "groups":
            rows = _groups(rows)
        elif name in ("members", "links"):
            rows = _group_of(rows, one)
            rows = _members(rows).drop("group") if name == "members" else rows.select(*_ACCOUNT, *_OTHER, "stories")
        return Listing(rows, asked.at)

    def _ask(self, *question: str) -> _Asked:
        with self._space.store.reading() as session:
            revision = session.revision()
        with self._lock:
            asked = self._asked.pop(question, None)
            if asked is None or (asked.rows.done() and _is_outdated(asked, revision)):
                asked = _Asked(revision, time.time(), self._worker.submit(self._answer, *question))
            self._asked[question] = asked
            if len(self._asked) > _ANSWERS_KEPT:
                self._asked.popitem(last=False)
        return asked

    def _answer(self, query: str, *domains: str) -> pl.DataFrame:
        params: dict[str, str | int] = dict(zip(("domain", "other"), domains, strict=False))
        if query == "top-spreaders":
            params["top"] = max(1, asking.stats(self._space)["users"])
        elif query == "coordinated-sharing":
            params["examples"] = _EVERY
        rows = asking.query(self._space, query, params)
        if "user" not in rows:
            return rows
        with self._space.store.reading() as session:
            for id, namespace, name in (_ACCOUNT, _OTHER):
                if namespace in rows:
                    keys = rows.select(_key(id, namespace)).to_series()
                    rows = rows.with_columns(questions.names(session, keys).alias(name))
        rows = rows.select(*_ACCOUNT, pl.exclude(_ACCOUNT))
        return _with_topics(rows) if query == "common-users" else rows

    def _posts(self, links: pl.DataFrame, one: str, other: str) -> pl.DataFrame:
        link = links.filter(_key(*_ACCOUNT[:2]) == one, _key(*_OTHER[:2]) == other)
        if link.is_empty():
            raise NotFoundError("These two accounts are not linked. Choose a link from the list of groups.")
        posts = link["posts"].explode().struct.unnest().sort("at")
        with self._space.store.reading() as session:
            keys = posts.select(_key("story", "namespace")).to_series()
            headlines = questions.stories(session, keys).select("namespace", "headline", story="id")
        posts = posts.join(headlines, on=["story", "namespace"], how="left", maintain_order="left")
        return posts.select("story", "namespace", "headline", "at", "post", "other_post", "seconds")


def searched(rows: pl.DataFrame, words: str) -> pl.DataFrame:
    """The rows whose names, ids and topics hold these words."""
    if not words.strip():
        return rows
    texts = rows.select(search.folded(pl.concat_str(pl.col(pl.String), separator=" ", ignore_nulls=True)))
    return rows.filter(search.holding_all(texts.to_series(), words))


def _is_outdated(asked: _Asked, revision: float) -> bool:
    """A failure is kept just long enough to be shown."""
    return asked.revision != revision or time.time() - asked.at > (30 if asked.rows.exception() else _FRESH_SECONDS)


def _key(id: str, namespace: str) -> pl.Expr:
    return pl.concat_str(namespace, id, separator=":")


def _with_topics(rows: pl.DataFrame) -> pl.DataFrame:
    """One text takes the place of the two columns for each domain."""
    parts = []
    for count in (column for column in rows if column.name.endswith("_stories")):
        domain = count.name.removesuffix("_stories")
        share = pl.format(", {}% fake", (100 * rows[f"{domain}_fake_share"]).round().cast(pl.Int64)).fill_null("")
        parts.append(pl.when(count > 0).then(pl.format("{} ({}{})", pl.lit(domain), count, share)))
    topics = pl.concat_str(parts, separator="; ", ignore_nulls=True) if parts else pl.lit(None, pl.String)
    return rows.with_columns(topics=topics).select(*_ACCOUNT, "domains", "stories", "topics")


def _group_of(links: pl.DataFrame, member: str) -> pl.DataFrame:
    """A group is known by a member, since its number changes as the graph does."""
    own = links.filter(((_key(*_ACCOUNT[:2]) == member) | (_key(*_OTHER[:2]) == member)).any().over("group"))
    if own.is_empty():
        raise NotFoundError("This account is in no coordinated group. Choose one from the list of groups.")
    return own


def _members(links: pl.DataFrame) -> pl.DataFrame:
    others = links.select("group", "stories", **dict(zip(_ACCOUNT, _OTHER, strict=True)))
    ends = pl.concat([links.select(others.columns), others])
    members = ends.group_by("group", *_ACCOUNT).agg(links=pl.len(), most_stories=pl.max("stories"))
    return members.sort("group", "links", "user", descending=[False, True, False])


def _groups(links: pl.DataFrame) -> pl.DataFrame:
    """`user` is each one's best linked member."""
    return (
        _members(links)
        .group_by("group", maintain_order=True)
        .agg(
            pl.first("user", "namespace"),
            members=pl.coalesce("name", "user").str.join(", "),
            accounts=pl.len(),
            links=pl.sum("links") // 2,
            most_stories=pl.max("most_stories"),
        )
    )
