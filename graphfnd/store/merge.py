"""Merging a load into the graph: work out what is new, then write only that.

Within a load the result does not depend on the order of rows. Against the graph, gaps are filled, and a stored
value stands unless the load corrects. Loading something twice changes nothing.
"""

import time
from collections.abc import Iterable, Sequence

import polars as pl

from graphfnd import spool
from graphfnd.progress import log
from graphfnd.records import ENGAGEMENTS, HOUR, PROFILE, USERS, Batch, conform
from graphfnd.scratch import pile
from graphfnd.store import nodes, story_changes
from graphfnd.store.base import Session
from graphfnd.store.outcome import Outcome
from graphfnd.store.tombstones import barred

_WORTH_ANNOUNCING = 500_000
_ENGAGEMENT_GAPS = ["parent", "at", "text"]


def merge(
    session: Session,
    batches: Iterable[Batch],
    outcome: Outcome,
    dry_run: bool = False,
    corrects: bool = False,
    post_key: Sequence[str] = ("story", "post"),
) -> None:
    """All of a story's engagements must come in one batch, and all of an account's follows. `post_key` tells apart
    the engagements that have a post's id.

    Each step writes only what the graph lacks, so a merge that was cut short is mended by repeating it. A story
    is stamped before it changes, and tallied and the revision moved on only after, so that no score given
    in between counts as fresh.
    """
    tombstones, revision = session.tombstones(), _next_revision(session)
    # These load in the opposite order: users, their edges, and the tallies of those.
    with (
        session.gathering("set-tallies") as tallies,
        session.gathering("add-follows") as follows,
        session.gathering("add-engagements") as engagements,
        session.gathering("add-users") as new_users,
        pile() as disk,
    ):
        users = spool.Spool({"named": "key", "profiles": "key"}, disk, spool.PART_BYTES // 6)
        for given in batches:
            batch = _without_forgotten(given, tombstones, outcome)
            added, tallied = _merge_stories(session, batch, outcome, corrects, post_key, None if dry_run else revision)
            followed = _plan_follows(session, batch.follows, outcome)
            users.add("named", _named_users(batch).to_frame())
            users.add("profiles", batch.users)
            if not dry_run:
                engagements.add(added)
                tallies.add(tallied)
                follows.add(followed)
            del given, batch, added  # The engine will need their memory.
        for part in filter(None, users.drain()):
            new, profiled = _plan_users(session, part.pop("named"), part.pop("profiles", Batch().users), outcome)
            if not dry_run:
                new_users.add(nodes.user_rows(new))
                session.load("set-users", profiled)
        if outcome.added["engagements"] > _WORTH_ANNOUNCING and not dry_run:
            log.info(f"Writing {outcome.added['users']:,} users and {outcome.added['engagements']:,} engagements.")
    if not dry_run:
        touch(session, revision)


def _merge_stories(
    session: Session, batch: Batch, outcome: Outcome, corrects: bool, post_key: Sequence[str], revision: float | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Given a revision, writes the stories, their verdicts and what stored engagements gain. Returns the new
    engagements and tallies."""
    named = _named_stories(batch)
    stored_stories = session.read_each("read/stories-of", named)
    stored_engagements = session.read_each(
        "read/engagements",
        stored_stories.join(batch.engagements, left_on="key", right_on="story", how="semi")["key"],
    )
    engagements, filled = _plan_engagements(batch.engagements, stored_engagements, post_key, outcome)
    timed = filled.drop_nulls("post")  # Without a post's id, the time is part of what an engagement is.
    as_stored = stored_engagements.join(timed, on=["story", "post", "user"], how="anti")
    tallies = tally(pl.concat([as_stored, timed, engagements]))
    changes = story_changes.plan(session, batch, named, stored_stories, tallies, corrects, outcome)
    if revision is not None:
        changes.write(session, revision, filled["story"])
        session.load("set-engagements", filled)
    return engagements, changes.tallies


def touch(session: Session, revision: float | None = None) -> None:
    """Say that a change is finished. Processes that keep the graph in memory then read it again."""
    session.write("write/revision", revision=str(revision or _next_revision(session)))


def stamp(session: Session, stories: pl.Series) -> None:
    """Say that these are about to change."""
    session.load("set-arrivals", stories.to_frame("key").with_columns(changed_at=_next_revision(session)))


def retally(session: Session, stories: pl.Series, without: str | None = None) -> None:
    """After engagements have been removed, or before those of the user `without` are."""
    left = session.read_each("read/engagements", stories).filter(pl.col("user").ne_missing(without))
    tallies = stories.to_frame("key").join(tally(left), on="key", how="left")
    session.load("set-tallies", tallies.with_columns(pl.col("engagements", "sharers").fill_null(0)))


def _next_revision(session: Session) -> float:
    return max(time.time(), session.revision() + 0.001)  # Another machine's clock may be ahead.


def tally(engagements: pl.DataFrame) -> pl.DataFrame:
    before_last = pl.col("at").max() - pl.col("at")
    counts = engagements.group_by(key="story").agg(
        engagements=pl.len(),
        sharers=pl.col("user").n_unique(),
        first_at=pl.min("at"),
        last_at=pl.max("at"),
        recent=(before_last < HOUR).sum(),
        earlier=(before_last // HOUR == 1).sum(),
    )
    return counts.cast(dict.fromkeys([*nodes.TALLIES, *nodes.PACE], pl.Int64))


def _without_forgotten(batch: Batch, tombstones: set[str], outcome: Outcome) -> Batch:
    if not tombstones:
        return batch
    users = barred("user", _named_users(batch), tombstones)
    stories = barred("story", _named_stories(batch), tombstones)
    outcome.barred_users.update(users)
    outcome.barred_stories.update(stories)
    engagements = batch.engagements.filter(~pl.col("user").is_in(users), ~pl.col("story").is_in(stories))
    outcome.skipped.update(engagements=batch.engagements.height - engagements.height, news=len(stories))
    return Batch(
        batch.stories.filter(~pl.col("key").is_in(stories)),
        batch.users.filter(~pl.col("key").is_in(users)),
        engagements,
        batch.follows.filter(~pl.col("follower").is_in(users), ~pl.col("followed").is_in(users)),
        batch.verdicts.filter(~pl.col("story").is_in(stories)),
    )


def _plan_engagements(
    given: pl.DataFrame, stored: pl.DataFrame, post_key: Sequence[str], outcome: Outcome
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The engagements to add, and the stored ones that gain a parent, time or text."""
    new, filled = [], []
    has_post = pl.col("post").is_not_null()
    for part, key in ((has_post, list(post_key)), (~has_post, ["story", "user", "kind", "at"])):
        distinct, known = _distinct(given.filter(part), key), stored.filter(part)
        new.append(distinct.join(known, on=key, how="anti", nulls_equal=True) if known.height else distinct)
        gaps = [name for name in _ENGAGEMENT_GAPS if name not in key]
        both = known.join(distinct.select(*key, *gaps), on=key, nulls_equal=True, suffix="_new")
        gains = pl.any_horizontal(pl.col(name).is_null() & pl.col(f"{name}_new").is_not_null() for name in gaps)
        merged = both.filter(gains).with_columns(pl.coalesce(name, f"{name}_new") for name in gaps)
        filled.append(merged.select(list(ENGAGEMENTS)))
    added, updated = pl.concat(new), pl.concat(filled)
    outcome.count("engagements", given.height, added.height, updated.height)
    return added, updated


def _distinct(rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """One row for each key. Repeats are rare, so only they pay for merging."""
    marks = rows.select(key).hash_rows()
    ordered = marks.sort()
    repeated = marks.is_in(ordered.filter(ordered == ordered.shift()).implode())
    merged = rows.filter(repeated).group_by(key).agg(pl.all().max()).select(rows.columns)
    return pl.concat([rows.filter(~repeated), merged]) if merged.height else rows


def _named_stories(batch: Batch) -> pl.Series:
    return pl.concat([batch.stories["key"], batch.engagements["story"], batch.verdicts["story"]]).unique()


def _named_users(batch: Batch) -> pl.Series:
    columns = [batch.engagements["user"], batch.users["key"], batch.follows["follower"], batch.follows["followed"]]
    return pl.concat(columns).unique(maintain_order=True).alias("key")


def _plan_users(
    session: Session, named: pl.DataFrame, given: pl.DataFrame, outcome: Outcome
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The users to add, and the stored ones whose profile changes. Each field takes its newest value."""
    named, profiles = (
        named.unique(maintain_order=True),
        _newest(_distinct(given, ["key", "profile_at"]).sort("profile_at", nulls_last=True)),
    )
    is_first_load = session.read("read/any-user").is_empty()
    known = named.clear() if is_first_load else session.read_each("read/user-keys", named["key"])
    new = named.join(known, on="key", how="anti", maintain_order="left") if known.height else named
    if profiles.height:
        new = new.join(profiles, on="key", how="left", maintain_order="left")

    offered = profiles.join(known, on="key", how="semi")
    stored = session.read_each("read/users-of", offered["key"])
    # Without a time on both sides, the later ingest is the newer.
    tied = stored.join(offered, on=["key", "profile_at"], how="semi")
    offered = _distinct(pl.concat([offered, tied]), ["key", "profile_at"])
    times = stored.join(offered, on="key", suffix="_offered")
    is_later = pl.col("key").is_in(times.filter(pl.col("profile_at") > pl.col("profile_at_offered"))["key"].implode())
    merged = _newest(pl.concat([stored.filter(~is_later), offered, stored.filter(is_later)]))
    grown = merged.join(stored, on=["key", *PROFILE], how="anti", nulls_equal=True)
    outcome.count("users", named.height, new.height, grown.height)
    return new, conform(grown, USERS)


def _newest(profiles: pl.DataFrame) -> pl.DataFrame:
    """They come oldest first."""
    return profiles.group_by("key").agg(pl.all().last(ignore_nulls=True))


def _plan_follows(session: Session, given: pl.DataFrame, outcome: Outcome) -> pl.DataFrame:
    stored = session.read_each("read/follows", given["follower"].unique())
    new = given.unique().join(stored, on=["follower", "followed"], how="anti")
    outcome.count("follows", given.height, new.height)
    return new
