"""The linear experts: what a story says and shows, and what its replies say."""

from abc import abstractmethod
from collections.abc import Collection
from typing import ClassVar

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.detect.fusion import ridge
from graphfnd.detect.fusion.earliest import earliest_replies
from graphfnd.detect.fusion.expert import Column, Columns, Expert, lead_vectors
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.ridge import Blocks
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.likeness import centre_of, centred
from graphfnd.encode.ngrams import character_counts, word_counts
from graphfnd.encode.tfidf import Tfidf
from graphfnd.graph import Array, Graph

_WORDED_CHARACTERS = 3000
_SPELLED_CHARACTERS = 1000
_LEAST_EXAMPLES = 10


class Linear(Expert):
    """Blocks of features fitted jointly. Each block's score is its part of the prediction."""

    grows_with_age: ClassVar[bool] = False

    @abstractmethod
    def raw(self, graph: Graph, rows: Array, encoders: Encoders, wanted: Collection[str]) -> Blocks:
        """N-gram counts or dense vectors, for the blocks of the `wanted` experts."""

    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        arrays, blocks = self.state.arrays, {}
        whole, *young = self._raw_views(graph, plan, encoders)
        for block, raw in whole.items():
            if isinstance(raw, sparse.csr_array):
                if np.count_nonzero(np.diff(raw.indptr)) < _LEAST_EXAMPLES:
                    continue
                tfidf = Tfidf.fit(raw)
                arrays |= {f"{block.name}/grams": tfidf.grams, f"{block.name}/idf": tfidf.idf}
            elif raw.any(1).sum() < _LEAST_EXAMPLES:
                continue
            else:
                arrays[f"{block.name}/centre"] = centre_of(raw)
            blocks[block] = self._features(block, raw)
        if not blocks:
            return {}
        young = [{block: self._features(block, view[block]) for block in blocks} for view in young]
        solution = ridge.solve(blocks, plan, self.settings.ridge, self.settings.own_domain, young)
        arrays |= {f"{block.name}/weights": weights for block, weights in solution.weights.items()}
        self.state.facts.update(blocks=list(blocks), domains=plan.own_domains)
        return solution.scores

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        facts, arrays = self.state
        blocks = [Column(*block) for block in facts["blocks"]]
        raw = self.raw(graph, rows, encoders, {block.expert for block in blocks})
        return {
            block: ridge.apply(
                self._features(block, raw[block]),
                arrays[f"{block.name}/weights"],
                graph.domains[rows],
                facts["domains"],
            )
            for block in blocks
        }

    def _raw_views(self, graph: Graph, plan: Plan, encoders: Encoders) -> list[Blocks]:
        """Made once, for all domains; the plan of one domain takes its rows."""
        name, whole = type(self).__name__, plan.parent or plan
        if name not in whole.kept:
            views = whole.views(graph) if self.grows_with_age else [graph]
            whole.kept[name] = [self.raw(view, whole.rows, encoders, self.names) for view in views]
        if whole is plan:
            return plan.kept[name]
        inside = np.flatnonzero(np.isin(whole.rows, plan.rows))
        return [{block: raw[inside] for block, raw in view.items()} for view in whole.kept[name]]

    def _features(self, block: Column, raw: ridge.Features) -> ridge.Features:
        arrays = self.state.arrays
        if isinstance(raw, sparse.csr_array):
            return Tfidf(arrays[f"{block.name}/grams"], arrays[f"{block.name}/idf"])(raw)
        scale = self.settings.picture_scale if block.expert == "picture" else self.settings.meaning_scale
        return centred(raw, arrays[f"{block.name}/centre"]) * np.float32(scale)


class Content(Linear):
    joint_name = "content"

    def raw(self, graph: Graph, rows: Array, encoders: Encoders, wanted: Collection[str]) -> Blocks:
        blocks: Blocks = {}
        if "wording" in wanted:
            texts = [graph.texts[row] for row in rows]
            blocks[Column("wording", "words")] = word_counts(texts, _WORDED_CHARACTERS)
            blocks[Column("wording", "characters")] = character_counts(texts, _SPELLED_CHARACTERS)
        if "meaning" in wanted:
            blocks[Column("meaning")] = lead_vectors(graph, rows, self.settings, encoders)
        if "picture" in wanted and (graph.stories["image"].count() or self.state.facts):
            blocks[Column("picture")] = encoders.pictures(graph.stories["image"].gather(rows).to_list())
        return blocks


class Replies(Linear):
    grows_with_age = True

    def raw(self, graph: Graph, rows: Array, encoders: Encoders, wanted: Collection[str]) -> Blocks:
        joined = dict(earliest_replies(graph, rows).group_by("story").agg(pl.col("own_words").str.join(" | ")).rows())
        return {Column("replies"): word_counts([joined.get(row, "") for row in rows], _WORDED_CHARACTERS)}
