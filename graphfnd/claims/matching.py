"""The published fact-checks nearest to a text, and whether one is surely about it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from graphfnd.claims import stance
from graphfnd.claims.index import Index
from graphfnd.encode import likeness
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array
from graphfnd.records import words_of

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CONFIDENT = 0.47

# The cross-encoder is dear, so it only orders the close calls among plausible matches.
_PLAUSIBLE, _CLOSE, _RERANKED, _RERANKER_WEIGHT = 0.28, 0.1, 4, 0.015


@dataclass
class Matcher:
    checks: pl.DataFrame  # the `id` and `wording` of every fact-check
    read: Callable[[pl.Series], pl.DataFrame]  # fact-checks by id, in that order
    file: Path
    encoder: str
    reranker: str | None
    encoders: Encoders

    def match(self, texts: pl.Series, count: int, only_sure: bool = False) -> pl.DataFrame:
        """Up to `count` rows for each text that has words, best first: its `row`, then `factcheck`, `similarity` and
        `confident`. With `only_sure`, no time goes into ordering rows of which none can be confident."""
        texts = likeness.plain(texts)
        rows = np.flatnonzero((texts != "").to_numpy())
        places, alike = (
            self._index.search(self._index.leads(texts[rows]), count) if len(rows) else np.zeros((2, 0, 1), int)
        )
        order = np.argsort(
            -(alike + self._second_opinion(texts[rows], places, alike, CONFIDENT if only_sure else _PLAUSIBLE)),
            kind="stable",
        )[:, :count]
        found = pl.DataFrame(
            {
                "row": np.repeat(rows, order.shape[1]),
                "wording": self._index.wordings[np.take_along_axis(places, order, 1).ravel()],
                "similarity": np.take_along_axis(alike, order, 1).ravel().astype(float),
            }
        ).filter(pl.col("similarity").is_finite())
        found = found.with_row_index("turn").join(self.checks.rename({"id": "factcheck"}), on="wording")
        found = (
            found.sort("turn", "factcheck").filter(pl.int_range(pl.len()).over("row") < count).with_row_index("place")
        )
        likely = found.filter(pl.col("similarity") >= CONFIDENT)
        claims = likeness.plain(self.read(likely["factcheck"])["claim"])
        sure = [
            place
            for place, *pair in zip(likely["place"], texts[likely["row"]], claims, strict=True)
            if not stance.disagree(*pair)
        ]
        return found.select("row", "factcheck", "similarity", confident=pl.col("place").is_in(sure))

    @cached_property
    def _index(self) -> Index:
        (index := Index(self.file, self.encoder, self.encoders)).hold(self._distinct["wording"], self._texts)
        return index

    @cached_property
    def _distinct(self) -> pl.DataFrame:
        return self.checks.unique("wording")

    def _texts(self, wordings: pl.Series) -> pl.Series:
        ids = wordings.to_frame("wording").join(self._distinct, on="wording", maintain_order="left")["id"]
        return likeness.plain(self.read(ids).select(words_of("claim", "title")).to_series())

    def _second_opinion(self, texts: pl.Series, places: Array, alike: Array, least: float) -> Array:
        is_close = (alike >= alike[:, :1] - _CLOSE) & (alike[:, :1] >= least) & (np.arange(alike.shape[1]) < _RERANKED)
        is_close &= is_close.sum(1, keepdims=True) > 1
        bonus = np.zeros(alike.shape)
        if self.reranker and is_close.any():
            checks = self._texts(pl.Series(self._index.wordings[places[is_close]]))
            scores = self.encoders.pairs(list(zip(texts[is_close.nonzero()[0]], checks, strict=True)), self.reranker)
            bonus[is_close] = 1 + _RERANKER_WEIGHT * scores  # They all stay above the rest.
        return bonus
