"""Ranking stories with no model, and saying in words why each is where it is."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from graphfnd.claims import stance
from graphfnd.claims.sources import reputation
from graphfnd.graph import Array, Graph
from graphfnd.records import FAKE, REAL, UNSURE

_MATCH_WEIGHTS = {FAKE: 0.5, UNSURE: 0.25, REAL: -0.25}  # Most of what is checked turns out false.
_FAINT, _PLAIN = 0.45, 0.75  # A match counts from nothing to in full over these, as faint ones are often wrong.
_COORDINATION_WEIGHT = 0.05
_REACH_WEIGHT, _GROWTH_IN_SHARERS = 1e-4, 3
_TRUE = re.compile(r"(mostly |legit|correct|accurate|true|wahr|richtig|vrai|verdade|cierto|vero)\w*( attribution)?\W*")


def suspicions(
    graph: Graph, rows: Array, known: pl.DataFrame, has_ratings: bool, ratings: Mapping[str, str]
) -> pl.DataFrame:
    """`suspicion` and `reason`. For each story, `known` has `sharers`, `growth`, how many of them are `coordinated`,
    and the `factcheck` that it matches with its `rating`, `publisher` and `similarity`. `ratings` are the
    desk's own words."""
    doubt, audience, accounts = reputation(graph, rows, with_labels=True, has_ratings=has_ratings)
    facts = known.hstack(graph.stories[rows].select("source", "quality")).with_columns(
        audience=pl.Series(audience).fill_nan(None), accounts=pl.Series(accounts)
    )
    weights = {rating: _MATCH_WEIGHTS[_meaning(rating, ratings)] for rating in known["rating"].fill_null("").unique()}
    matched = pl.when(pl.col("factcheck").is_not_null()).then(
        pl.col("rating").fill_null("").replace_strict(weights, return_dtype=pl.Float64)
    )
    suspicion = (
        pl.Series(doubt, dtype=pl.Float64)
        + (matched * ((pl.col("similarity") - _FAINT) / (_PLAIN - _FAINT)).clip(0, 1)).fill_null(0)
        + _COORDINATION_WEIGHT * pl.col("coordinated") / pl.col("sharers").clip(1)
        + _REACH_WEIGHT * (pl.col("sharers") + _GROWTH_IN_SHARERS * pl.col("growth")).log1p()
    )
    reasons = pl.Series([_reason(has_ratings, **story) for story in facts.iter_rows(named=True)], dtype=pl.String)
    return facts.select(suspicion=suspicion, reason=reasons)


def _meaning(rating: str, own: Mapping[str, str]) -> str:
    if meant := {word.casefold(): label for word, label in own.items()}.get(rating := rating.casefold()):
        return meant
    return FAKE if stance.denies(rating) or rating == "pants on fire" else REAL if _TRUE.fullmatch(rating) else UNSURE


def _reason(has_ratings: bool, /, **story: Any) -> str:
    said = []
    if story["factcheck"]:
        rated = f": {story['rating'][:80]}" if story["rating"] else ""
        said.append(f"{story['publisher'] or 'Someone'} has checked a claim like it{rated}")
    if story["source"]:
        said.append(f"its source, {story['source']}, is rated {story['quality']:.2f} of 1")
    if story["accounts"]:
        who = "a sharer's" if story["accounts"] == 1 else f"{story['accounts']:,} sharers'"
        said.append(f"{who} other sources and checked stories average {story['audience']:.2f} of 1")
    if story["coordinated"]:
        said.append(f"{story['coordinated']:,} of its sharers often post the same within seconds")
    if not said:
        why = "nothing rates its source or sharers" if has_ratings else "no sources are rated"
        said.append(f"{why}, so it is ranked by reach ({story['sharers']:,}) and growth ({story['growth']:,})")
    text = "; ".join(said)
    return f"{text[0].upper()}{text[1:]}."
