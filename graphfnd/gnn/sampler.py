"""Each story's subgraph, as PyG `HeteroData`: story ← sharers ← their histories ← history items.

A history is a node of its own, so that all sharers in a batch who have it can point at one copy.
A user has a second one only where the target story has to be left out of the first.
"""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import torch
from scipy import sparse
from torch import Tensor
from torch_geometric.data import HeteroData
from torch_geometric.loader import NodeLoader
from torch_geometric.sampler import BaseSampler, HeteroSamplerOutput, NodeSamplerInput

from graphfnd.gnn.settings import MmhtSettings
from graphfnd.graph import Array, Graph, scramble

SHARES = ("sharer", "shares", "story")
OVERLAPS = ("sharer", "overlaps", "sharer")
OF = ("history", "of", "sharer")
IN = ("item", "in", "history")
IS = ("item", "is", "item")  # PyG's stock layers lose a kind of node that no edge reaches.


class EngagementSampler(BaseSampler):
    """The choice of sharers and items is fixed and depends on content, never on ids or labels."""

    def __init__(
        self,
        graph: Graph,
        rows: Array,
        settings: MmhtSettings,
        allowed_users: Array | None = None,
        keep_order: bool = False,
    ) -> None:
        self._keep_order = keep_order
        story, user = _pick_sharers(graph, rows, settings, allowed_users)
        self._first_slot = np.searchsorted(story, np.arange(len(graph) + 1))
        users, user_of_slot = np.unique(user, return_inverse=True)
        # One item more than needed, to stand in where the target is among them.
        longer = _pick_items(graph, users, settings.history + 1)
        is_target = longer[user_of_slot, :-1] == story[:, None]
        gap = np.where(is_target.any(1), is_target.argmax(1), settings.history)
        # The spare item may be the target too, but is then never reached.
        variants, history_of_slot = np.unique(user_of_slot * (settings.history + 1) + gap, return_inverse=True)
        owner, gap = np.divmod(variants, settings.history + 1)
        places = np.arange(settings.history)
        items = longer[owner[:, None], places + (places >= gap[:, None])]
        # Users with like habits often have the very same sample. Sorted from the last place, short ones come first.
        distinct, history_of_variant = np.unique(items[:, ::-1], axis=0, return_inverse=True)
        self._items = distinct[:, ::-1].copy()  # histories × places; -1 past the end
        self._history_of_slot = history_of_variant[history_of_slot]
        self._overlaps = _overlaps(graph, story, self._items[self._history_of_slot])

    @property
    def reached(self) -> Array:
        """The stories that occur in some history."""
        return np.unique(self._items[self._items >= 0])

    def data(self, content: Tensor, item_content: Tensor) -> HeteroData:
        """Every story's subgraph at once."""
        data = HeteroData()
        data["story"].x, data["item"].x = content, item_content
        data["sharer"].num_nodes, data["history"].num_nodes = len(self._history_of_slot), len(self._items)
        for relation, edge_index in self._edges.items():
            data[relation].edge_index = edge_index
        return data

    @cached_property
    def _edges(self) -> dict[tuple[str, str, str], Tensor]:
        slots, sizes = np.arange(len(self._history_of_slot)), np.diff(self._first_slot)
        ends = {
            SHARES: (slots, np.repeat(np.arange(len(sizes)), sizes)),
            OVERLAPS: self._overlaps.tocoo().coords[::-1],
            OF: (self._history_of_slot, slots),
            IN: (self._items[self._items >= 0], np.nonzero(self._items >= 0)[0]),
            IS: (np.arange(len(sizes)),) * 2,
        }
        return {relation: torch.from_numpy(np.stack(pair)).long() for relation, pair in ends.items()}

    def loader(self, content: Tensor, item_content: Tensor, rows: Array, batch: int) -> NodeLoader:
        """Batches of `rows` in their order. Within a batch, `input_id` says which story is which."""
        seeds = ("story", torch.from_numpy(rows.astype(np.int64)))
        return NodeLoader(self.data(content, item_content), self, seeds, batch_size=batch, filter_per_worker=False)

    def sample_from_nodes(self, index: NodeSamplerInput, **_: Any) -> HeteroSamplerOutput:
        seeds = index.node.numpy()
        sizes = self._first_slot[seeds + 1] - self._first_slot[seeds]
        by_size = np.arange(len(seeds)) if self._keep_order else np.argsort(sizes, kind="stable")
        seeds, sizes = seeds[by_size], sizes[by_size]
        story = np.repeat(np.arange(len(seeds)), sizes)
        shift = (self._first_slot[seeds] - (np.cumsum(sizes) - sizes))[story]  # from the batch's slots to all
        sharer = np.arange(len(story))
        slots = sharer + shift
        histories, history = np.unique(self._history_of_slot[slots], return_inverse=True)
        items = self._items[histories]
        owner = np.nonzero(items >= 0)[0]
        stories, item = np.unique(items[items >= 0], return_inverse=True)
        one, other = self._overlaps[slots].tocoo().coords

        nodes = {"story": seeds, "sharer": slots, "history": histories, "item": stories}
        edges = {
            SHARES: (sharer, story),
            OVERLAPS: (other - shift[one], one),
            OF: (history, sharer),
            IN: (item, owner),
            IS: (np.arange(len(stories)),) * 2,
        }
        return HeteroSamplerOutput(
            node={kind: torch.from_numpy(ids).long() for kind, ids in nodes.items()},
            row={relation: torch.from_numpy(ends[0]).long() for relation, ends in edges.items()},
            col={relation: torch.from_numpy(ends[1]).long() for relation, ends in edges.items()},
            edge=dict.fromkeys(edges),
            metadata=(index.input_id[by_size], None),
        )

    def sample_from_edges(self, *_: Any, **__: Any) -> HeteroSamplerOutput:
        raise NotImplementedError("MMHT classifies stories, not edges.")


def _pick_sharers(
    graph: Graph, rows: Array, settings: MmhtSettings, allowed_users: Array | None
) -> tuple[Array, Array]:
    """Story and user of each slot, by story."""
    pairs = graph.engagements.filter(pl.col("story").is_in(rows)).group_by("story", "user").agg(pl.min("at"))
    if allowed_users is not None:
        pairs = pairs.filter(allowed_users[pairs["user"].to_numpy()])
    user = pairs["user"].to_numpy()
    pairs = pairs.with_columns(activity=graph.activity[user], mark=graph.user_marks[user])
    first = {
        "active": -pl.col("activity"),
        "random": pl.col("activity") == 1,  # A sharer with no other story says nothing.
        "earliest": pl.col("at"),
    }[settings.pick]
    ranked = pairs.sort("story", first, "mark", nulls_last=True)
    picked = ranked.filter(pl.int_range(pl.len()).over("story") < settings.sharers)
    return picked["story"].to_numpy().astype(np.int64), picked["user"].to_numpy()


def _pick_items(graph: Graph, users: Array, count: int) -> Array:
    """Users × `count` stories that have text, padded with -1. One pseudo-random order of the stories
    serves every user, so users with like habits get like samples."""
    readable = np.flatnonzero(graph.has_text)
    in_order = readable[np.argsort(scramble(graph.content_marks[readable]), kind="stable")]
    histories = sparse.csr_array(graph.shares[in_order][:, users].T)
    histories.sort_indices()
    places = histories.indptr[:-1, None] + np.arange(count)
    filled = places < histories.indptr[1:, None]
    items = np.full(places.shape, -1, np.int32)
    items[filled] = in_order[histories.indices[places[filled]]]
    return items


def _overlaps(graph: Graph, story: Array, items: Array) -> sparse.csr_array:
    """Slots × slots: two sharers of one story whose sampled histories have a text in common."""
    text = np.unique(graph.content_marks, return_inverse=True)[1]
    slot, place = np.nonzero(items >= 0)
    distinct, column = np.unique(story[slot] * len(graph) + text[items[slot, place]], return_inverse=True)
    holds = sparse.csr_array((np.ones(len(slot), bool), (slot, column)), shape=(len(story), len(distinct)))
    common = sparse.triu(holds @ holds.T, k=1)
    both_ways = sparse.csr_array(common + common.T)
    both_ways.sort_indices()
    return both_ways
