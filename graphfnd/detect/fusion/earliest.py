"""The replies that fusion reads."""

import polars as pl

from graphfnd.graph import Array, Graph

_REPLIES = 100


def earliest_replies(graph: Graph, rows: Array) -> pl.DataFrame:
    """These stories' engagements, each with its `own_words`: without the names it addresses or the posts it quotes."""
    worded = graph.engagements.filter(pl.col("text").is_not_null(), pl.col("story").is_in(rows))
    earliest = worded.sort("story", "at", "text").filter(pl.int_range(pl.len()).over("story") < _REPLIES)
    return earliest.with_columns(own_words=pl.col("text").str.slice(0, 300).str.replace_all(r"//\s*@.*|@[\w-]+", ""))
