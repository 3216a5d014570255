"""Giving each new story the claim that it retells, or one of its own. No story that has a claim is moved."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from graphfnd.claims import stance
from graphfnd.claims.index import Index
from graphfnd.encode import likeness
from graphfnd.encode.encoders import Encoders
from graphfnd.progress import track
from graphfnd.records import TELLINGS, conform, new_claim

SAME_CLAIM = 0.53  # the least mean likeness to a claim's closest wordings
_WORDINGS_COMPARED = 8
_UNLIKE = SAME_CLAIM - 0.25  # what a wording counts for if it is no nearer, or disagrees

TextsOf = Callable[[pl.Series], pl.Series]  # of stories' keys


def group(
    new: pl.DataFrame, told: pl.DataFrame, texts_of: TextsOf, file: Path, encoder: str, encoders: Encoders
) -> pl.DataFrame:
    """records.TELLINGS for `new`, which has `key` and `text`, oldest first. `told` are the stored ones."""
    new = new.with_columns(text=likeness.plain(new["text"]))
    new = new.with_columns(likeness.wordings(new["text"]))
    # A person may have split copies. Later ones then go with most of them.
    known = told.drop_nulls("wording").group_by("wording", "claim").agg(pl.len(), pl.min("story"))
    known = known.sort("len", "claim").unique("wording", keep="last")
    fresh = (
        new.drop_nulls("wording")
        .unique("wording", keep="first", maintain_order=True)
        .join(known, on="wording", how="anti", maintain_order="left")
    )
    claims, taken = dict(known.select("wording", "claim").rows()), set(told["claim"])
    if fresh.height:
        stories = pl.concat([known.select("wording", key="story"), fresh.select("wording", "key")])

        def plain_texts(wordings: pl.Series) -> pl.Series:
            texts = wordings.replace_strict(fresh["wording"], fresh["text"], default=None, return_dtype=pl.String)
            if len(stored := texts.is_null().arg_true()):
                keys = wordings[stored].replace_strict(stories["wording"], stories["key"], return_dtype=pl.String)
                texts = texts.scatter(stored, likeness.plain(texts_of(keys)))
            return texts

        (index := Index(file, encoder, encoders)).hold(stories["wording"], plain_texts)
        _join_or_found(fresh, _neighbours(index, fresh["wording"], plain_texts), claims, taken)
    found = [claims.get(wording) or new_claim(key, taken) for key, wording in new.select("key", "wording").rows()]
    return conform(new.with_columns(story="key", claim=pl.Series(found, dtype=pl.String)), TELLINGS)


def _neighbours(index: Index, wordings: pl.Series, plain_texts: TextsOf) -> list[list[tuple[int, float]]]:
    """For each of `wordings`, those before it that are near and do not disagree, with their likeness."""
    own = wordings.replace_strict(index.wordings, np.arange(len(index))).to_numpy()
    # After a run that was cut short, some are already in the index, ahead of older ones.
    places, alike = index.search(index.own(own), before=own if own.min() == len(index) - len(own) else None)
    is_near = (alike > _UNLIKE) & (places != own[:, None])
    is_near &= (np.where(is_near, alike, 0) >= SAME_CLAIM).any(1, keepdims=True)
    compared = pl.Series(index.wordings[np.union1d(places[is_near], own[is_near.any(1)])])
    texts = dict(zip(compared, plain_texts(compared), strict=True))
    return [
        [
            (other, value)
            for other, value in zip(index.wordings[found[near]].tolist(), values[near].tolist(), strict=True)
            if not stance.disagree(texts[wording], texts[other])
        ]
        for wording, found, values, near in track(
            zip(wordings, places, alike, is_near, strict=True), "Grouping", "stories", len(own)
        )
    ]


def _join_or_found(
    fresh: pl.DataFrame, neighbours: list[list[tuple[int, float]]], claims: dict[int, str], taken: set[str]
) -> None:
    sizes = Counter(claims.values())
    for (key, wording), near in zip(fresh.select("key", "wording").rows(), neighbours, strict=True):
        by_claim = defaultdict(list)
        for other, value in near:
            if other in claims:
                by_claim[claims[other]].append(value)
        means = (
            (np.mean([*values, *[_UNLIKE] * _WORDINGS_COMPARED][: min(sizes[claim], _WORDINGS_COMPARED)]), claim)
            for claim, values in by_claim.items()
        )
        mean, claim = max(means, default=(0, ""))
        claims[wording] = claim if mean >= SAME_CLAIM else new_claim(key, taken)
        sizes[claims[wording]] += 1
