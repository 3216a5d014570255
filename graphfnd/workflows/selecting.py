"""Which stories a person should judge next."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from graphfnd.active.selectors import DEFAULT_SELECTOR, SELECTORS
from graphfnd.active.selectors import Ask as Ask
from graphfnd.analysis.pools import pool_rows
from graphfnd.errors import require_known
from graphfnd.graph import Array, Graph
from graphfnd.records import CLAIM, TEXT, by_claim, words_of
from graphfnd.store import questions
from graphfnd.workflows import claiming, matching, ranking, scoring
from graphfnd.workspace import Workspace

_BATCH_CHARACTERS = 2000


def worth_asking(space: Workspace, keys: Sequence[str] | None = None) -> pl.DataFrame:
    """The statuses of the stories that wait to be checked, less those whose data already answers the question."""
    with space.viewing() as (session, viewpoint):
        return questions.statuses(session, viewpoint, keys).filter(questions.IS_WAITING, pl.col("label").is_null())


def select(
    space: Workspace,
    domain: str | None,
    ask: Ask,
    strategy: str | None = None,
    pool: str | None = None,
    params: Mapping[str, Any] | None = None,
    leave_out: Sequence[str] = (),
) -> pl.DataFrame:
    """`leave_out` are the keys of stories that someone else is looking at."""
    require_known("strategy", strategy := strategy or DEFAULT_SELECTOR, SELECTORS)
    model = space.models.find()
    claiming.group(space)
    graph = space.graph(scoring.viewpoint_of(model).task)
    rows = np.arange(len(graph)) if domain is None else graph.in_domain(domain)
    with space.store.reading(unbounded=bool(pool)) as session:
        [pooled] = pool_rows(session, graph, [pool or (domain and "domain")], domain, params or {})
    waiting = worth_asking(space)
    is_taken = pl.col("key").is_in(leave_out).any().over(CLAIM)
    waiting = waiting.filter(~is_taken, pl.col("has_text") | pl.lit(model is not None))
    rows = rows if pooled is None else np.intersect1d(rows, pooled)
    rows = graph.shuffled(np.intersect1d(rows, graph.rows_of(waiting["key"])), ask.seed)
    p_fake, value = np.full(len(graph), np.nan), np.zeros(len(graph))
    if len(rows):
        if model:
            candidates = model.detector.candidates(graph, rows, space.encoders)
            p_fake[rows], rows = candidates.p_fake, rows[SELECTORS[strategy](candidates, ask)]
        else:
            rows = _from_both_ends(space, graph, rows)
        value[rows] = 1 - np.arange(len(rows)) / len(rows)
        in_order = pl.DataFrame({"key": graph.keys_of(rows)}).join(waiting, on="key", maintain_order="left")
        rows = graph.rows_of(by_claim(in_order)["key"][: ask.count])
    return graph.stories[rows].select(
        "id",
        label=pl.lit(None, TEXT),
        text=words_of("title", "text").str.slice(0, _BATCH_CHARACTERS),
        p_fake=pl.Series(p_fake[rows]).fill_nan(None),
        learning_value=pl.Series(value[rows]),
        domain="domain",
        url="url",
        key="key",
    )


def _from_both_ends(space: Workspace, graph: Graph, rows: Array) -> Array:
    """A first model needs both classes, so two of the most suspect come before each of the least."""
    matching.refresh(space, pl.Series(keys := graph.keys_of(rows)))
    ranks = pl.DataFrame({"key": keys}).join(ranking.rank(space, keys), on="key", maintain_order="left")
    rows = graph.rows_of(ranks.sort("suspicion", descending=True, maintain_order=True)["key"])
    place = np.arange(len(rows))
    return rows[np.argsort(np.minimum(place, 2 * place[::-1] + 1.5), kind="stable")]
