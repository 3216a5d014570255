"""Merging a load into the graph: work out what is new, then write only that.

Within a load the result does not depend on the order of rows. Against the graph, a stored value
stands and only gaps are filled, so loading something twice changes nothing.
"""

import hashlib
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from graphfnd.progress import log
from graphfnd.records import CONTENT, ENGAGEMENTS, PROFILE, STORIES, USERS, Batch, conform
from graphfnd.scratch import pile
from graphfnd.spool import Spool
from graphfnd.store import nodes, verdicts
from graphfnd.store.base import Session

_STORY_FIELDS = ["domain", *CONTENT]
_WORTH_ANNOUNCING = 500_000
_ENGAGEMENT_GAPS = ["parent", "at", "text"]


@dataclass(frozen=True)
class Conflict:
    story: str
    field: str
    outcome: str


@dataclass
class Outcome:
    """Counts by table: news, users, engagements, follows, labels."""

    added: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    conflicts: list[Conflict] = field(default_factory=list)


def tombstone(user: str) -> str:
    """What is kept of a forgotten account, to recognise it in a later ingest."""
    return hashlib.sha256(user.encode()).hexdigest()


def merge(session: Session, batches: Iterable[Batch], outcome: Outcome, dry_run: bool = False) -> None:
    """All of a story's engagements must come in one batch, and all of an account's follows.

    Each step writes only what the graph lacks, so a merge that was cut short is mended by repeating it. A story
    is stamped before it changes, and tallied and the revision moved on only after, so that no score given
    in between counts as fresh.
    """
    tombstones, revision = set(session.read("read/forgotten")["key"]), _next_revision(session)
    # These load in the opposite order: users, their edges, and the tallies of those.
    with (
        session.gathering("set-tallies") as tallies,
        session.gathering("add-follows") as follows,
        session.gathering("add-engagements") as engagements,
        session.gathering("add-users") as new_users,
        pile() as disk,
    ):
        users = Spool({"named": "key", "profiles": "key"}, disk)
        for given in batches:
            batch = _without_forgotten(given, tombstones, outcome)
            added, tallied = _merge_stories(session, batch, outcome, None if dry_run else revision)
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
    session: Session, batch: Batch, outcome: Outcome, revision: float | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Given a revision, writes the stories, their verdicts and what stored engagements gain. Returns the new
    engagements and tallies."""
    named = pl.concat([batch.stories["key"], batch.engagements["story"], batch.verdicts["story"]]).unique()
    stored_stories = session.read_each("read/stories-of", named)
    stored_engagements = session.read_each(
        "read/engagements",
        stored_stories.join(batch.engagements, left_on="key", right_on="story", how="semi")["key"],
    )
    engagements, filled = _plan_engagements(batch.engagements, stored_engagements, outcome)
    tallies = tally(pl.concat([stored_engagements, engagements]), filled)
    stories = _plan_stories(batch.stories, named, stored_stories, tallies, outcome).with_columns(changed_at=revision)
    _count_verdicts(session, batch.verdicts, outcome)
    if revision is not None:
        has_news = _differs(*_STORY_FIELDS, *nodes.TALLIES) | pl.col("key").is_in(filled["story"].implode())
        nodes.add_stories(session, stories.filter(~pl.col("is_stored")).drop(nodes.TALLIES))
        session.load("set-arrivals", stories.filter("is_stored", has_news).select("key", "changed_at"))
        session.load("set-stories", stories.filter("is_stored", _differs(*CONTENT)).select("key", *CONTENT))
        placed = stories.filter(_differs("domain")).select("key", "domain")
        domains = placed.select(name=pl.col("domain").unique())
        session.load("add-domains", domains.join(session.read("read/domains"), on="name", how="anti"))
        session.load("add-in-domain", placed)
        session.load("set-engagements", filled)
        if batch.verdicts.height:
            verdicts.apply(session, batch.verdicts)
    return engagements, stories.filter(_differs(*nodes.TALLIES)).select("key", *nodes.TALLIES)


def touch(session: Session, revision: float | None = None) -> None:
    """Say that a change is finished. Processes that keep the graph in memory then read it again."""
    session.write("write/revision", revision=str(revision or _next_revision(session)))


def _next_revision(session: Session) -> float:
    return max(time.time(), session.revision() + 0.001)  # Another machine's clock may be ahead.


def _differs(*names: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_stored")) for name in names)


def tally(engagements: pl.DataFrame, filled: pl.DataFrame | None = None) -> pl.DataFrame:
    counts = engagements.group_by(key="story").agg(
        engagements=pl.len().cast(pl.Int64),
        sharers=pl.col("user").n_unique().cast(pl.Int64),
        first_at=pl.min("at"),
    )
    if filled is None or filled.is_empty():
        return counts
    newly_timed = filled.group_by(key="story").agg(pl.min("at"))
    joined = counts.join(newly_timed, on="key", how="left")
    return joined.with_columns(first_at=pl.min_horizontal("first_at", "at")).drop("at")


def _without_forgotten(batch: Batch, tombstones: set[str], outcome: Outcome) -> Batch:
    if not tombstones:
        return batch
    gone = [user for user in _named_users(batch) if tombstone(user) in tombstones]
    engagements = batch.engagements.filter(~pl.col("user").is_in(gone))
    outcome.skipped["engagements"] += batch.engagements.height - engagements.height
    return Batch(
        batch.stories,
        batch.users.filter(~pl.col("key").is_in(gone)),
        engagements,
        batch.follows.filter(~pl.col("follower").is_in(gone), ~pl.col("followed").is_in(gone)),
        batch.verdicts,
    )


def _plan_engagements(given: pl.DataFrame, stored: pl.DataFrame, outcome: Outcome) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The engagements to add, and the stored ones that gain a parent, time or text."""
    new, filled = [], []
    has_post = pl.col("post").is_not_null()
    for part, key in ((has_post, ["story", "post"]), (~has_post, ["story", "user", "kind", "at"])):
        distinct, known = _distinct(given.filter(part), key), stored.filter(part)
        new.append(distinct.join(known, on=key, how="anti", nulls_equal=True) if known.height else distinct)
        gaps = [name for name in _ENGAGEMENT_GAPS if name not in key]
        both = known.join(distinct.select(*key, *gaps), on=key, nulls_equal=True, suffix="_new")
        gains = pl.any_horizontal(pl.col(name).is_null() & pl.col(f"{name}_new").is_not_null() for name in gaps)
        merged = both.filter(gains).with_columns(pl.coalesce(name, f"{name}_new") for name in gaps)
        filled.append(merged.select(list(ENGAGEMENTS)))
    added, updated = pl.concat(new), pl.concat(filled)
    _count(outcome, "engagements", given.height, added.height, updated.height)
    return added, updated


def _distinct(rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """One row for each key. Repeats are rare, so only they pay for merging."""
    marks = rows.select(key).hash_rows()
    ordered = marks.sort()
    repeated = marks.is_in(ordered.filter(ordered == ordered.shift()).implode())
    merged = rows.filter(repeated).group_by(key).agg(pl.all().max()).select(rows.columns)
    return pl.concat([rows.filter(~repeated), merged]) if merged.height else rows


def _plan_stories(
    given: pl.DataFrame, named: pl.Series, stored: pl.DataFrame, tallies: pl.DataFrame, outcome: Outcome
) -> pl.DataFrame:
    """Each story as it is to be, beside its `_stored` values."""
    rows = pl.concat([given, conform(named.to_frame("key"), STORIES)])
    offered = rows.group_by("key").agg(
        *(_fullest(name) for name in _STORY_FIELDS),
        *((pl.col(name).drop_nulls().n_unique() > 1).alias(f"{name}_varies") for name in _STORY_FIELDS),
    )
    both = offered.join(tallies, on="key", how="left").join(
        stored.with_columns(is_stored=True), on="key", how="left", suffix="_stored"
    )
    for name in _STORY_FIELDS:
        differs = (pl.col(name) != pl.col(f"{name}_stored")).fill_null(False)
        for key, was_stored in both.filter(differs | pl.col(f"{name}_varies")).select("key", f"{name}_stored").rows():
            kept = "one of them was kept" if was_stored is None else "the stored one was kept"
            outcome.conflicts.append(Conflict(key, name, f"two different values; {kept}"))

    merged = both.with_columns(
        *(pl.coalesce(f"{name}_stored", name).alias(name) for name in _STORY_FIELDS),
        *(pl.coalesce(name, f"{name}_stored") for name in nodes.TALLIES),
        pl.col("is_stored").fill_null(False),
    )
    updated = merged.filter("is_stored", _differs(*_STORY_FIELDS))
    _count(outcome, "news", merged.height, merged.height - stored.height, updated.height)
    return merged


def _fullest(name: str) -> pl.Expr:
    values = pl.col(name)
    if name not in ("title", "text"):
        return values.min()
    return values.filter(values.str.len_bytes() == values.str.len_bytes().max()).min()


def _named_users(batch: Batch) -> pl.Series:
    columns = [batch.engagements["user"], batch.users["key"], batch.follows["follower"], batch.follows["followed"]]
    return pl.concat(columns).unique(maintain_order=True).alias("key")


def _plan_users(
    session: Session, named: pl.DataFrame, given: pl.DataFrame, outcome: Outcome
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The users to add, and the stored ones whose profile grows. Each field keeps its largest value."""
    named, profiles = named.unique(maintain_order=True), _distinct(given, ["key"])
    is_first_load = session.read("read/any-user").is_empty()
    known = named.clear() if is_first_load else session.read_each("read/user-keys", named["key"])
    new = named.join(known, on="key", how="anti", maintain_order="left") if known.height else named
    if profiles.height:
        new = new.join(profiles, on="key", how="left", maintain_order="left")

    offered = profiles.join(known, on="key", how="semi")
    stored = session.read_each("read/users-of", offered["key"])
    merged = pl.concat([stored, offered]).group_by("key").agg(pl.all().max())
    grown = merged.join(stored, on=["key", *PROFILE], how="anti", nulls_equal=True)
    _count(outcome, "users", named.height, new.height, grown.height)
    return new, conform(grown, USERS)


def _plan_follows(session: Session, given: pl.DataFrame, outcome: Outcome) -> pl.DataFrame:
    stored = session.read_each("read/follows", given["follower"].unique())
    new = given.unique().join(stored, on=["follower", "followed"], how="anti")
    _count(outcome, "follows", given.height, new.height)
    return new


def _count_verdicts(session: Session, given: pl.DataFrame, outcome: Outcome) -> None:
    stored = session.read_each("read/verdicts-of", given["story"].unique())
    new = given.unique("key").join(stored, on="key", how="anti")
    _count(outcome, "labels", given.height, new.height)
    from_sets = pl.concat([stored, new]).filter(pl.col("by").is_null())
    torn = from_sets.group_by("story", "task").agg(pl.col("label").unique().sort())
    for story, _, labels in torn.filter(pl.col("label").list.len() > 1).sort("story").rows():
        outcome.conflicts.append(Conflict(story, "label", f"filed as {' and '.join(labels)}; left unlabelled"))


def _count(outcome: Outcome, table: str, given: int, added: int, updated: int = 0) -> None:
    outcome.added[table] += added
    outcome.updated[table] += updated
    outcome.skipped[table] += given - added - updated
