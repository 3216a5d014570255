"""Merging posts into the graph. The stories that they touch are worked out anew, and the difference is written."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from graphfnd.records import CONTENT, ENGAGEMENTS, POSTS, STORIES, Batch, conform
from graphfnd.store import domains, merge, nodes, sources, threads, verdicts
from graphfnd.store.base import Session
from graphfnd.store.outcome import Outcome
from graphfnd.store.tombstones import barred

_FIELDS = ["domain", *CONTENT]


def add(session: Session, given: pl.DataFrame, users: pl.DataFrame, outcome: Outcome, dry_run: bool = False) -> None:
    """The posts themselves are written last, so a merge that was cut short is mended by repeating it."""
    tombstones = session.tombstones()
    users = pl.concat([users, conform(given.select(key=pl.col("user").drop_nulls().unique()), users.schema)])
    given = threads.combined(_without_forgotten(given, tombstones, outcome))
    before, after = _regrouped(session, given)
    if tombstones:
        outcome.barred_stories.update(gone := barred("story", after["story"].unique(), tombstones))
        after = after.filter(~pl.col("story").is_in(gone))
    change = _Change.between(before, after)
    counted = Outcome()
    change.apply(session, users, counted, dry_run)
    outcome.absorb(counted, "news", "users")
    new = change.added.join(before.drop_nulls("user"), on=["user", "post"], how="anti").height
    outcome.count("engagements", given["user"].count(), new)
    outcome.updated["engagements"] += change.removed.height
    outcome.skipped["engagements"] -= change.removed.join(given, on=["user", "post"], how="semi").height
    if not dry_run:
        stored = after.join(before, on="key", how="semi").join(before, on=list(POSTS), how="anti", nulls_equal=True)
        # A repeat finds the posts that answer a given one only while that is as it was.
        session.load("set-posts", stored.join(given, on="key", how="anti"))
        session.load("set-posts", stored.join(given, on="key", how="semi"))
        session.load("add-posts", after.join(before, on="key", how="anti"))
        session.write_each("write/drop-posts", before.join(after, on="key", how="anti")["key"])


def drop_those_of(session: Session, users: Collection[str]) -> None:
    """As if these accounts' posts had never been loaded."""
    gone = session.read_each("read/posts-by", list(users))
    if gone.is_empty():
        return
    before = session.read_each("read/posts-in", gone["story"].unique())
    after = before.join(gone, on="key", how="anti")
    after = after.with_columns(threads.homes(after))
    _Change.between(before, after).apply(session, Batch().users, Outcome())
    session.load("set-posts", after.join(before, on=["key", "story"], how="anti"))
    session.write_each("write/drop-posts", gone["key"])


def _without_forgotten(posts: pl.DataFrame, tombstones: set[str], outcome: Outcome) -> pl.DataFrame:
    if not tombstones:
        return posts
    outcome.barred_users.update(users := barred("user", posts["user"].drop_nulls().unique(), tombstones))
    gone = barred("story", posts["key"].unique(), tombstones)
    return posts.filter(~pl.col("user").is_in(users).fill_null(False), ~pl.col("key").is_in(gone))


def _regrouped(session: Session, given: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts of every story that `given` may change, as they are stored and as they are to be."""
    if session.read("read/any-post").is_empty():
        return given.clear(), given.with_columns(threads.homes(given))
    named = session.read_each("read/homes", pl.concat([given["key"], given["answers"].drop_nulls()]).unique())
    # A missing post's story has its key.
    touched = pl.concat([named["story"], *(given[name].drop_nulls() for name in ("key", "answers", "link"))]).unique()
    before = session.read_each("read/posts-in", touched)
    after = threads.combined(pl.concat([before, given]))
    return before, after.with_columns(threads.homes(after))


@dataclass(frozen=True)
class _Change:
    stories: pl.DataFrame  # as the posts now give them, beside the `_before` values
    emptied: pl.Series  # the stories with no post left
    heirs: pl.DataFrame  # each post's `key` and `story`, where that is another
    removed: pl.DataFrame  # engagements
    added: pl.DataFrame

    @classmethod
    def between(cls, before: pl.DataFrame, after: pl.DataFrame) -> "_Change":
        was, now = threads.stories(before), threads.stories(after)
        old, new = threads.engagements(before), threads.engagements(after)
        return cls(
            now.join(was.select("key", pl.col(_FIELDS).name.suffix("_before")), on="key", how="left"),
            was.join(now, on="key", how="anti")["key"],
            after.select("key", "story").filter(pl.col("key") != pl.col("story")),
            old.join(new, on=list(ENGAGEMENTS), how="anti", nulls_equal=True),
            new.join(old, on=list(ENGAGEMENTS), how="anti", nulls_equal=True) if old.height else new,
        )

    def apply(self, session: Session, users: pl.DataFrame, outcome: Outcome, dry_run: bool = False) -> None:
        spelling = domains.spelled(session, self.stories["domain"].drop_nulls().unique().sort())
        stories = self.stories.with_columns(pl.col("domain", "domain_before").replace(spelling))
        stored = session.read_each("read/stories-of", stories["key"])
        rewritten = _rewritten(stories, stored)
        if not dry_run:
            shrunk = self.removed["story"].unique()
            merge.stamp(session, pl.concat([rewritten["key"], shrunk]).unique())
            nodes.set_stories(session, rewritten)
            sources.link(session, rewritten.select("key", "url", "source"))
            moved = rewritten.join(stored, on=["key", "domain"], how="anti").drop_nulls("domain")
            domains.put(session, moved.select("key", "domain"), leaving=moved["key"])
            session.load("drop-engagements", self.removed.select("user", "story", "post"))
            merge.retally(session, shrunk)
        new = conform(stories.join(stored, on="key", how="anti"), STORIES)
        # Two platforms may use the same id for their posts of one link.
        merge.merge(session, [Batch(new, users, self.added)], outcome, dry_run, post_key=("story", "post", "user"))
        outcome.updated["news"], outcome.skipped["news"] = rewritten.height, stored.height - rewritten.height
        if not dry_run:
            self._clear_up(session)

    def _clear_up(self, session: Session) -> None:
        """A story that was named after a post follows it, with its verdicts. One with no post left goes, unless it
        has been judged or has other engagements."""
        left = session.read_each("read/story-keys", self.heirs["key"]).join(self.heirs, on="key")
        verdicts.move(session, dict(left.rows()))
        idle = session.read_each("read/stories-of", pl.concat([left["key"], self.emptied]).unique())
        judged = verdicts.read(session, idle["key"], with_pending=False)["story"]
        if len(gone := idle.filter(~pl.col("key").is_in(judged.implode()), engagements=0)["key"]):
            session.write_each("write/drop-stories", gone)
            session.write("write/drop-empty-domains")
            session.write("write/drop-empty-claims")
            merge.touch(session)


def _rewritten(stories: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """The stored stories whose posts now say something else. What a table has added or corrected stands till then."""
    both = stories.join(stored, on="key", suffix="_stored")
    for name in _FIELDS:
        has_changed = pl.col(name).ne_missing(pl.col(f"{name}_before"))
        both = both.with_columns(pl.when(has_changed).then(name).otherwise(pl.coalesce(f"{name}_stored", name)))
    return both.filter(pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_stored")) for name in _FIELDS))
