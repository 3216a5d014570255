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
from graphfnd.encode.likeness import Leads
from graphfnd.graph import Array
from graphfnd.records import words_of

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_BEST = 4  # Only so many can be confident, or change places.
# A short headline is very like any check that names the same person, so the number of rare words shared counts too.
_SURE, _POSSIBLE, _RARE_WORD, _ENOUGH, _RERANKER_AGREES = 0.7, 0.36, 0.216, 1.15, 2.0
# The cross-encoder is dear, so it only orders the close calls among plausible matches.
_PLAUSIBLE, _CLOSE, _RERANKER_WEIGHT = 0.28, 0.1, 0.015


@dataclass
class Matcher:
    checks: pl.DataFrame  # the `id` and `wording` of every fact-check
    read: Callable[[pl.Series], pl.DataFrame]  # fact-checks by id, in that order
    file: Path
    encoder: str
    reranker: str | None
    encoders: Encoders

    def match(self, texts: pl.Series, count: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `count` nearest of each text that has words, best first; and the likest confident one of those that have
        any. Both give the text's `row`, then `factcheck`, `similarity` and `confident`."""
        texts = likeness.plain(texts)
        rows = np.flatnonzero((texts != "").to_numpy())
        if not len(rows):
            none = pl.DataFrame(
                schema={"row": pl.Int64, "factcheck": pl.String, "similarity": pl.Float64, "confident": pl.Boolean}
            )
            return none, none
        texts = texts[rows]
        places, alike = self._index.search(leads := self._index.leads(texts), count)
        places, alike = places[:, : max(count, _BEST)], alike[:, : max(count, _BEST)]
        columns = {
            "row": np.repeat(rows, places.shape[1]),
            "wording": self._index.wordings[places],
            "similarity": alike.astype(float),
            "confident": self._confident(texts, leads, places, alike),
            "merit": alike + (self._second_opinion(texts, places, alike) if count else 0),
        }
        found = pl.DataFrame({name: values.ravel() for name, values in columns.items()})
        found = found.filter(pl.col("similarity").is_finite()).join(
            self.checks.rename({"id": "factcheck"}), on="wording"
        )

        def first(rows: pl.DataFrame, by: str, count: int) -> pl.DataFrame:
            best = rows.sort("row", -pl.col(by), "factcheck").filter(pl.int_range(pl.len()).over("row") < count)
            return best.select("row", "factcheck", "similarity", "confident")

        return first(found, "merit", count), first(found.filter("confident"), "similarity", 1)

    @cached_property
    def _index(self) -> Index:
        index = Index(self.file, self.encoder, self.encoders)
        index.hold(self._distinct["wording"], self._texts)
        return index

    @cached_property
    def _distinct(self) -> pl.DataFrame:
        return self.checks.unique("wording")

    def _texts(self, wordings: pl.Series | Array, *columns: str) -> pl.Series:
        ids = pl.DataFrame({"wording": wordings}).join(self._distinct, on="wording", maintain_order="left")["id"]
        return likeness.plain(self.read(ids).select(words_of(*(columns or ("claim", "title")))).to_series())

    def _confident(self, texts: pl.Series, leads: Leads, places: Array, alike: Array) -> Array:
        row, turn = np.nonzero(alike[:, :_BEST] >= _POSSIBLE)
        own, wordings = alike[row, turn], self._index.wordings[places[row, turn]]
        is_sure = own >= _SURE
        holds = is_sure | (own + _RARE_WORD * self._index.shared(leads[row], places[row, turn]) >= _ENOUGH)
        pairs = zip(texts[row[holds]], self._texts(wordings[holds], "claim"), strict=True)
        holds[holds] = [not stance.disagree(*pair) for pair in pairs]
        if self.reranker and (asked := holds & ~is_sure).any():  # Does the story bear the claim out?
            pairs = zip(self._texts(wordings[asked]), texts[row[asked]], strict=True)
            holds[asked] = self.encoders.pairs(list(pairs), self.reranker) >= _RERANKER_AGREES
        confident = np.zeros(alike.shape, bool)
        confident[row, turn] = holds
        return confident

    def _second_opinion(self, texts: pl.Series, places: Array, alike: Array) -> Array:
        best = alike[:, :1]
        is_close = (alike >= best - _CLOSE) & (best >= _PLAUSIBLE) & (np.arange(alike.shape[1]) < _BEST)
        is_close &= is_close.sum(1, keepdims=True) > 1
        bonus = np.zeros(alike.shape)
        if self.reranker and is_close.any():
            pairs = zip(texts[is_close.nonzero()[0]], self._texts(self._index.wordings[places[is_close]]), strict=True)
            # They all stay above the rest.
            bonus[is_close] = 1 + _RERANKER_WEIGHT * self.encoders.pairs(list(pairs), self.reranker)
        return bonus
