"""What is settled before a batch is merged: which stories are strangers, which file is the later, and spellings."""

import re
from dataclasses import replace

import polars as pl

from graphfnd.ingest.source import Source
from graphfnd.records import STORIES, STORY_FIELDS, VERDICTS, Batch, bare_id
from graphfnd.store import domains, factchecks, questions
from graphfnd.store.base import Session
from graphfnd.store.outcome import Conflict, Outcome

_WORDS = re.compile(r"[\u3040-\u9fff](?=([\u3040-\u9fff]))|([^\W\u3040-\u9fff]{4,5})[^\W\u3040-\u9fff]*")
_LEAST_TITLE_WORDS, _LEAST_BODY_WORDS = 2, 5
_TITLE_SHARE = 0.3
_LEAD_CHARACTERS = 1000  # Further on, an article holds most common words.


def screened(session: Session, batch: Batch, source: Source, outcome: Outcome) -> Batch:
    batch = batch if source.options.replace else _without_strangers(session, batch, source)
    stories, labels = _latest(batch, outcome) if batch.stories.height else (batch.stories, batch.verdicts)
    _count_unknown(session, batch, source)
    counted = stories["domain"].drop_nulls().value_counts().sort("count", "domain", descending=True)["domain"]
    stories = stories.with_columns(pl.col("domain").replace(domains.spelled(session, counted)))
    return replace(batch, stories=stories.select(list(STORIES)), verdicts=labels.select(list(VERDICTS)))


def _count_unknown(session: Session, batch: Batch, source: Source) -> None:
    named = batch.engagements["story"].value_counts().join(batch.stories, left_on="story", right_on="key", how="anti")
    known = questions.stories(session, named["story"]).filter(pl.any_horizontal(pl.col(STORY_FIELDS).is_not_null()))
    source.unknown_stories.update(dict(named.join(known, left_on="story", right_on="key", how="anti").rows()))


def _without_strangers(session: Session, batch: Batch, source: Source) -> Batch:
    """Leave out a story whose id is taken by an unrelated one, with its label. The stored story stands, or else the
    first read. Nothing says which of the two an engagement in this load is with, so those are left out too."""
    if batch.stories.is_empty():
        return batch
    # A public set's ids are sure, so its lists of titles need not resemble its articles.
    written = batch.stories.filter(
        pl.col("text").is_not_null() | (pl.col("title").is_not_null() & pl.col("place").is_not_null())
    )
    stored = questions.stories(session, written["key"].unique()).filter(pl.col("headline").is_not_null())
    versions = pl.concat([stored.select("key", "title", "text"), written], how="diagonal")
    first = versions.group_by("key").agg(pl.first("title", "text").name.prefix("first_"))
    rivals = versions.join(first, on="key", maintain_order="left").filter(
        pl.col("text").ne_missing(pl.col("first_text"))
        | (pl.col("text").is_null() & (pl.col("title") != pl.col("first_title")))
    )
    pairs = rivals.select("title", "text", "first_title", "first_text", pl.col("place").is_not_null()).rows()
    strangers = rivals.filter(pl.Series([not _is_same_story(*pair) for pair in pairs], dtype=pl.Boolean))
    if strangers.is_empty():
        return batch
    shares = dict(batch.engagements["story"].value_counts().rows())
    for key, place in strangers.select("key", "place").unique(maintain_order=True).rows():
        source.reject(
            place or f"story {bare_id(key)}",
            f"an unrelated story has the id {bare_id(key)}"
            + (f", so the {shares[key]:,} engagements that name it were left out too" if key in shares else "")
            + "; give it its own id, load its table with --namespace NAME, or overwrite the other with --replace",
        )
    # A public set's rows have no place, so all of them for that story go.
    gone, labels = strangers.select("key", "place", story="key"), batch.verdicts
    return replace(
        batch,
        stories=batch.stories.join(gone, on=["key", "place"], how="anti", nulls_equal=True),
        engagements=batch.engagements.join(gone, on="story", how="anti", maintain_order="left"),
        verdicts=labels.join(gone, on=["story", "place"], how="anti", nulls_equal=True) if labels.height else labels,
    )


def without_strange_checks(session: Session, checks: pl.DataFrame, source: Source) -> pl.DataFrame:
    """Two tables may each number their fact-checks from 1."""
    first = pl.concat([factchecks.read(session, checks["id"]).drop_nulls("claim"), checks], how="diagonal")
    both = checks.join(first.unique("id", keep="first"), on="id", suffix="_first", maintain_order="left")
    rivals = both.filter(
        pl.col("claim") != pl.col("claim_first"), (pl.col("url") != pl.col("url_first")).fill_null(True)
    )
    places = []
    for id, place, claim, other in rivals.select("id", "place", "claim", "claim_first").rows():
        if not _is_same_story(None, claim, None, other, True):
            source.reject(place, f"another fact-check has the id {id}; add --column id= to make ids from the content")
            places.append(place)
    return checks.filter(~pl.col("place").is_in(places))


def _is_same_story(
    title: str | None, text: str | None, first_title: str | None, first_text: str | None, is_own: bool
) -> bool:
    if title is not None and title == first_title:
        return True
    if text and first_text:
        # An edit, an extension or a cut keeps most of the shorter text's five-letter runs.
        runs = [
            {one[start : start + 5] for start in range(max(1, len(one) - 4))}
            for one in map(str.casefold, (text, first_text))
        ]
        return len(runs[0] & runs[1]) >= 0.5 * min(map(len, runs))
    # One is only a title. Its words should turn up in the other's lead, if both have enough to tell.
    bare, other = (title, (first_title, first_text)) if not text else (first_title, (title, text))
    few, many = _stems(bare or ""), _stems(" ".join(filter(None, other))[:_LEAD_CHARACTERS])
    can_tell = len(few) >= _LEAST_TITLE_WORDS and len(many) >= (_LEAST_TITLE_WORDS if other[0] else _LEAST_BODY_WORDS)
    return not (is_own and can_tell) or len(few & many) >= _TITLE_SHARE * len(few)


def _stems(text: str) -> set[str]:
    """The starts of the longer words, and pairs of Chinese or Japanese characters."""
    return {found[2] or found[0] + found[1] for found in _WORDS.finditer(text.casefold())}


def _latest(batch: Batch, outcome: Outcome) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Where files came one after another, a later one's value replaces an earlier one's."""
    stories, labels, turn = batch.stories, batch.verdicts, pl.col("turn")
    if stories["turn"].n_unique() == 1:
        return stories, labels

    def outdated(rows: pl.DataFrame, key: str, name: str) -> pl.Expr:
        last_turn = turn.filter(pl.col(name).is_not_null()).max()
        is_latest = turn == last_turn.over(key)
        differs = pl.col(name) != pl.col(name).filter(turn == last_turn).max().over(key)
        for story in rows.filter(~is_latest, differs)[key].unique():
            outcome.conflicts.append(Conflict(story, name, "two different values; the later file's was kept"))
        return ~is_latest

    for name in STORY_FIELDS:
        stories = stories.with_columns(pl.when(~outdated(stories, "key", name)).then(name))
    return stories, labels.filter(~outdated(labels, "story", "label")) if labels.height else labels
