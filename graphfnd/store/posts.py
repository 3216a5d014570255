"""Merging posts into the graph. The stories that they touch are worked out anew, and the difference is written."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from graphfnd import spool
from graphfnd.records import ENGAGEMENTS, POSTS, STORIES, STORY_FIELDS, USERS, Batch, conform
from graphfnd.scratch import Part, Pile, pile
from graphfnd.store import domains, merge, nodes, sources, threads, verdicts
from graphfnd.store.base import Session
from graphfnd.store.outcome import Outcome
from graphfnd.store.tombstones import barred

_COPIES = 12  # about how many times its size a part takes while it is worked on


def add(
    session: Session, posts: Sequence[Part], users: Sequence[Part], outcome: Outcome, dry_run: bool = False
) -> None:
    """The posts themselves are written last, so a merge that was cut short is mended by repeating it."""
    tombstones, is_first = session.tombstones(), session.read("read/any-post").is_empty()
    with pile() as disk, session.gathering("add-posts") as new, session.gathering("set-posts") as changed:
        rework, lost = _Rework(session, outcome, dry_run), list[str]()

        def batches() -> Iterator[Batch]:
            yield from (Batch(users=part.read()) for part in users)
            for rows in _by_story(session, posts, disk, is_first):
                authors = conform(rows.select(key=pl.col("user").drop_nulls().unique()), USERS)
                given = threads.combined(_without_forgotten(rows, tombstones, outcome))
                before = given.clear() if is_first else _touched(session, given)
                after = given if is_first else threads.combined(pl.concat([before, given]))
                after = after.with_columns(threads.homes(after))
                if tombstones:
                    outcome.barred_stories.update(gone := barred("story", after["story"].unique(), tombstones))
                    after = after.filter(~pl.col("story").is_in(gone))
                yield rework.begin(before, after, given, authors)
                if not dry_run:
                    new.add(after.join(before, on="key", how="anti"))
                    stored = after.join(before, on="key", how="semi")
                    stored = stored.join(before, on=list(POSTS), how="anti", nulls_equal=True)
                    # A repeat finds the posts that answer a given one only while that is as it was.
                    changed.add(stored.join(given, on="key", how="anti"))
                    changed.add(stored.join(given, on="key", how="semi"))
                    lost.extend(before.join(after, on="key", how="anti")["key"])

        rework.finish(batches())
    session.write_each("write/drop-posts", lost)


def drop_those_of(session: Session, users: Collection[str]) -> None:
    """As if these accounts' posts had never been loaded."""
    gone = session.read_each("read/posts-by", list(users))
    if gone.is_empty():
        return
    before = session.read_each("read/posts-in", gone["story"].unique())
    after = before.join(gone, on="key", how="anti")
    after = after.with_columns(threads.homes(after))
    rework = _Rework(session, Outcome())
    rework.finish([rework.begin(before, after, after.clear(), Batch().users)])
    session.load("set-posts", after.join(before, on=["key", "story"], how="anti"))
    session.write_each("write/drop-posts", gone["key"])


def worded_by(session: Session, user: str) -> set[str]:
    """The keys of all stories whose headline may be, or once have been, this account's words."""
    own = session.read_each("read/posts-by", [user])
    return {*own["key"], *own.filter(pl.col("answers").is_null())["story"]}


def _by_story(session: Session, posts: Sequence[Part], disk: Pile, is_first: bool) -> Iterator[pl.DataFrame]:
    """In parts of bounded size, no two of which touch the same story."""
    if sum(part.size for part in posts) <= (size := spool.PART_BYTES // _COPIES):
        yield pl.concat(part.read() for part in posts)
        return
    ties, own = [], []
    for rows in (pl.read_parquet(part.file, columns=["key", "answers", "link"], glob=False) for part in posts):
        pairs = [rows.select("key", story=name).drop_nulls() for name in rows.columns]
        pairs += [] if is_first else [session.read_each("read/homes", _named(rows))]
        ties.append(pl.concat(pairs).select(pl.all().hash()).to_numpy())
        own.append(rows["key"].hash().to_numpy())
    groups = np.split(threads.connected(np.vstack(ties), np.concatenate(own)), np.cumsum([part.rows for part in posts]))
    del ties, own
    sorting = spool.Spool({"posts": "group"}, disk, size)
    for part, group in zip(posts, groups, strict=False):
        sorting.add("posts", part.read().with_columns(group=pl.Series(group)))
    yield from (part["posts"].drop("group") for part in sorting.drain() if part)


def _named(posts: pl.DataFrame) -> pl.Series:
    return pl.concat([posts["key"], posts["answers"].drop_nulls()]).unique()


def _touched(session: Session, given: pl.DataFrame) -> pl.DataFrame:
    """The stored posts of every story that `given` may change. A missing post's story has its key."""
    homes = session.read_each("read/homes", named := _named(given))["story"]
    return session.read_each("read/posts-in", pl.concat([homes, named, given["link"].drop_nulls()]).unique())


def _without_forgotten(posts: pl.DataFrame, tombstones: set[str], outcome: Outcome) -> pl.DataFrame:
    if not tombstones:
        return posts
    outcome.barred_users.update(users := barred("user", posts["user"].drop_nulls().unique(), tombstones))
    gone = barred("story", posts["key"].unique(), tombstones)
    return posts.filter(~pl.col("user").is_in(users).fill_null(False), ~pl.col("key").is_in(gone))


@dataclass
class _Rework:
    """Taking stories and engagements from what one set of posts gives to what another does."""

    session: Session
    outcome: Outcome
    dry_run: bool = False
    _heirs: dict[str, str] = field(default_factory=dict)  # a story that is named after a post → that post's story
    _emptied: list[str] = field(default_factory=list)

    def begin(self, before: pl.DataFrame, after: pl.DataFrame, given: pl.DataFrame, users: pl.DataFrame) -> Batch:
        """Changes and removes what is stored, and returns what is to be added."""
        session, was, now = self.session, threads.stories(before), threads.stories(after)
        old, added = threads.engagements(before), threads.engagements(after)
        removed = old.join(added, on=list(ENGAGEMENTS), how="anti", nulls_equal=True)
        added = added.join(old, on=list(ENGAGEMENTS), how="anti", nulls_equal=True) if old.height else added

        stories = now.join(was.select("key", pl.col(STORY_FIELDS).name.suffix("_before")), on="key", how="left")
        spelling = domains.spelled(session, stories["domain"].drop_nulls().unique().sort())
        stories = stories.with_columns(pl.col("domain", "domain_before").replace(spelling))
        stored = session.read_each("read/stories-of", stories["key"])
        rewritten = _rewritten(stories, stored)
        if not self.dry_run:
            shrunk = removed["story"].unique()
            merge.stamp(session, pl.concat([rewritten["key"], shrunk]).unique())
            nodes.set_stories(session, rewritten)
            sources.link(session, rewritten.select("key", "url", "source"))
            moved = rewritten.filter(pl.col("domain").ne_missing(pl.col("domain_stored"))).drop_nulls("domain")
            domains.put(session, moved.select("key", "domain"), leaving=moved.drop_nulls("domain_stored")["key"])
            session.load("drop-engagements", removed.select("user", "story", "post"))
            merge.retally(session, shrunk)
        elsewhere = after.select("key", "story").filter(pl.col("key") != pl.col("story"))
        self._heirs.update(session.read_each("read/story-keys", elsewhere["key"]).join(elsewhere, on="key").rows())
        self._emptied.extend(was.join(now, on="key", how="anti")["key"])

        self.outcome.count("news", stories.height, stories.height - stored.height, rewritten.height)
        new, again = (
            added.join(old, on=["user", "post"], how="anti"),
            removed.join(given, on=["user", "post"], how="semi"),
        )
        self.outcome.count(
            "engagements", given["user"].count() + removed.height - again.height, new.height, removed.height
        )
        return Batch(conform(stories.join(stored, on="key", how="anti"), STORIES), users, added)

    def finish(self, batches: Iterable[Batch]) -> None:
        """A story that was named after a post then follows it, with its verdicts. One with no post left goes, unless
        it has been judged or has other engagements."""
        session, counted = self.session, Outcome()
        # Two platforms may use the same id for their posts of one link.
        merge.merge(session, batches, counted, self.dry_run, post_key=("story", "post", "user"))
        self.outcome.absorb(counted, "users")
        if self.dry_run:
            return
        verdicts.move(session, self._heirs)
        idle = session.read_each("read/stories-of", list({*self._heirs, *self._emptied}))
        judged = verdicts.read(session, idle["key"], with_pending=False)["story"]
        if len(gone := idle.filter(~pl.col("key").is_in(judged.implode()), engagements=0)["key"]):
            nodes.drop_stories(session, gone)
            merge.touch(session)


def _rewritten(stories: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """The stored stories whose posts now say something else. What a table has added or corrected stands till then."""
    both = stories.join(stored, on="key", suffix="_stored")
    for name in STORY_FIELDS:
        has_changed = pl.col(name).ne_missing(pl.col(f"{name}_before"))
        both = both.with_columns(pl.when(has_changed).then(name).otherwise(pl.coalesce(f"{name}_stored", name)))
    return both.filter(pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_stored")) for name in STORY_FIELDS))
