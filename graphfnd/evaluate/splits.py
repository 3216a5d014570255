"""Dividing stories. Every division is stratified by label and domain, and ignores ids and row order."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfnd.encode.likeness import letters
from graphfnd.graph import Array, Graph


def copy_groups(graph: Graph, by_picture: bool = True) -> Array:
    """A number for each story, shared by those with the same picture or, links and punctuation aside, text."""
    wording = pl.coalesce(letters(pl.col("text")), letters(pl.col("title")))
    traits = graph.stories.select(wording=wording, picture="image")
    rows = traits.with_row_index("row")
    links = pl.concat(
        rows.drop_nulls(trait).select("row", first=pl.col("row").min().over(trait))
        for trait in (traits.columns if by_picture else ["wording"])
    )
    pairs = (np.ones(links.height), (links["row"].to_numpy(), links["first"].to_numpy()))
    return connected_components(sparse.coo_array(pairs, shape=(len(graph), len(graph))), directed=False)[1]


def folds(graph: Graph, rows: Array, count: int, seed: int, copies_together: bool = True) -> Array:
    """The fold of each of `rows`."""
    return _deal(graph, rows, seed, copies_together) % count


def split_off(graph: Graph, rows: Array, share: float, seed: int, copies_together: bool = True) -> tuple[Array, Array]:
    """The rest, and about `share` of `rows`, each in a seeded order."""
    rows = graph.shuffled(rows, seed)
    turn = _deal(graph, rows, seed, copies_together)
    taken = np.floor((turn + 1) * share + 0.5) > np.floor(turn * share + 0.5)
    return rows[~taken], rows[taken]


def _deal(graph: Graph, rows: Array, seed: int, copies_together: bool) -> Array:
    """Each row's turn when groups of copies are dealt out, one label and domain after another."""
    groups = graph.remember("copies", copy_groups) if copies_together else np.arange(len(graph))
    shuffled = graph.shuffled(rows, seed)
    leaders = shuffled[np.sort(np.unique(groups[shuffled], return_index=True)[1])]
    leaders = leaders[np.lexsort((graph.domains[leaders], graph.labels[leaders]))]
    turn = np.zeros(len(graph), int)
    turn[groups[leaders]] = np.arange(len(leaders))
    return turn[groups[rows]]
