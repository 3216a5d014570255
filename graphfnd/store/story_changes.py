"""What a load changes in the stories and their data labels. A load that corrects keeps each old value."""

import uuid
from dataclasses import dataclass

import polars as pl

from graphfnd.records import CONTENT, CORRECTIONS, STORIES, STORY_FIELDS, TEXT, Batch, conform, frame, longest
from graphfnd.store import domains, nodes, sources, verdicts
from graphfnd.store.base import Session
from graphfnd.store.outcome import Conflict, Correction, Outcome


@dataclass(frozen=True)
class Changes:
    stories: pl.DataFrame  # each as it is to be, beside its `_stored` values
    labels: pl.DataFrame
    dropped_labels: list[str]
    corrections: list[Correction]
    tallies_new: bool  # New stories get their tallies at once, where nobody can see those before the engagements.

    @property
    def tallies(self) -> pl.DataFrame:
        """Those that `write` leaves for later."""
        due = self.stories.filter(pl.col("recent").is_not_null(), pl.col("is_stored") | (not self.tallies_new))
        return due.select("key", *nodes.TALLIES, *nodes.PACE)

    def write(self, session: Session, revision: float, also_changed: pl.Series) -> None:
        """Old values and stamps go first, so that a crash loses neither."""
        stories = self.stories.with_columns(changed_at=revision)
        corrections = frame(CORRECTIONS, (given._asdict() | {"key": uuid.uuid4().hex} for given in self.corrections))
        # A story's latest correction can come again only because a crash kept it from taking effect.
        latest = session.read_each("read/corrections-of", corrections["story"].unique()).unique(
            ["story", "field"], keep="last"
        )
        session.load(
            "add-corrections", corrections.join(latest, on=Correction._fields, how="anti").with_columns(at=revision)
        )
        has_news = _differs(*STORY_FIELDS, *nodes.TALLIES) | pl.col("key").is_in(
            pl.concat([also_changed, corrections["story"]]).implode()
        )
        session.load("set-arrivals", stories.filter("is_stored", has_news).select("key", "changed_at"))
        new = stories.filter(~pl.col("is_stored"))
        nodes.add_stories(session, new if self.tallies_new else new.drop(*nodes.TALLIES, *nodes.PACE))
        nodes.set_stories(session, stories.filter("is_stored", _differs(*CONTENT)))
        sources.link(session, stories.select("key", "url", source="source_stored"))
        placed = stories.filter(_differs("domain"))
        domains.put(session, placed.select("key", "domain"), leaving=placed.drop_nulls("domain_stored")["key"])
        if self.labels.height:
            verdicts.apply(session, self.labels, self.dropped_labels)


def plan(
    session: Session,
    batch: Batch,
    named: pl.Series,
    stored: pl.DataFrame,
    tallies: pl.DataFrame,
    corrects: bool,
    outcome: Outcome,
) -> Changes:
    stories = _stories(pl.concat([batch.stories, conform(named.to_frame("key"), STORIES)]), stored, corrects, outcome)
    stories = stories.join(tallies, on="key", how="left").with_columns(
        pl.coalesce(name, f"{name}_stored") for name in nodes.TALLIES
    )
    corrections = [
        Correction(key, name, old, new)
        for name in STORY_FIELDS
        for key, old, new in stories.filter(pl.col(name) != pl.col(f"{name}_stored"))
        .select("key", _as_text(f"{name}_stored"), _as_text(name))
        .rows()
    ]
    dropped, relabelled = _labels(session, batch.verdicts, corrects, outcome)
    outcome.corrections += corrections + relabelled
    return Changes(stories, batch.verdicts, dropped, corrections + relabelled, session.is_atomic)


def _stories(given: pl.DataFrame, stored: pl.DataFrame, corrects: bool, outcome: Outcome) -> pl.DataFrame:
    """A load that disagrees with itself corrects nothing."""
    offered = given.group_by("key").agg(
        *(longest(name) if name in ("title", "text") else pl.min(name) for name in STORY_FIELDS),
        *((pl.col(name).drop_nulls().n_unique() > 1).alias(f"{name}_varies") for name in STORY_FIELDS),
    )
    known = stored.select("key", pl.exclude("key").name.suffix("_stored"), is_stored=True)
    merged = offered.join(known, on="key", how="left").with_columns(pl.col("is_stored").fill_null(False))
    for name in STORY_FIELDS:
        old = pl.col(f"{name}_stored")
        clashes = pl.col(f"{name}_varies") | (pl.lit(not corrects) & (pl.col(name) != old).fill_null(False))
        for key, is_new in merged.filter(clashes).select("key", old.is_null()).rows():
            kept = "one of them was kept" if is_new else "the stored one was kept"
            outcome.conflicts.append(Conflict(key, name, f"two different values; {kept}"))
        merged = merged.with_columns(pl.coalesce(pl.when(clashes).then(old), name, old).alias(name))
    updated = merged.filter("is_stored", _differs(*STORY_FIELDS))
    outcome.count("news", merged.height, merged.height - stored.height, updated.height)
    return merged


def _labels(
    session: Session, given: pl.DataFrame, corrects: bool, outcome: Outcome
) -> tuple[list[str], list[Correction]]:
    """The keys of the data labels that `given` corrects, and those corrections."""
    stored = session.read_each("read/verdicts-of", given["story"].unique())
    new, question = given.unique("key").join(stored, on="key", how="anti"), ["story", "task"]
    agreed = given.filter(pl.lit(corrects), pl.col("label").n_unique().over(question) == 1).unique(question)
    rivals = stored.filter(pl.col("by").is_null()).join(agreed.select(*question, new="label"), on=question)
    wrong = rivals.filter(pl.col("label") != pl.col("new"))
    corrected = wrong.group_by(*question, "new").agg(pl.col("label").unique().sort().str.join(" and "))
    added = new.join(corrected, on=question, how="anti")
    outcome.count("labels", given.height, added.height, corrected.height)

    from_sets = pl.concat([stored.join(wrong, on="key", how="anti"), new]).filter(pl.col("by").is_null())
    torn = from_sets.group_by(question).agg(pl.col("label").unique().sort())
    for story, _, labels in torn.filter(pl.col("label").list.len() > 1).sort("story").rows():
        outcome.conflicts.append(Conflict(story, "label", f"filed as {' and '.join(labels)}; left unlabelled"))
    return wrong["key"].to_list(), [Correction(story, "label", old, now) for story, _, now, old in corrected.rows()]


def _differs(*names: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_stored")) for name in names)


def _as_text(name: str) -> pl.Expr:
    is_time = name.startswith("published_at")
    return pl.from_epoch(name).dt.strftime("%Y-%m-%dT%H:%M:%SZ") if is_time else pl.col(name).cast(TEXT)
