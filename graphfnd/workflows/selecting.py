"""Which stories a person should judge next."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from graphfnd.active.batch import without_near_copies
from graphfnd.active.selectors import DEFAULT_SELECTOR, SELECTORS
from graphfnd.active.selectors import Ask as Ask
from graphfnd.analysis.pools import pool_rows
from graphfnd.errors import require_known
from graphfnd.records import TEXT
from graphfnd.store import questions
from graphfnd.workspace import Workspace

_BATCH_CHARACTERS = 2000


def worth_asking(space: Workspace, keys: Sequence[str] | None = None) -> set[str]:
    """The unchecked stories, less those whose data already answers the question."""
    with space.viewing() as (session, viewpoint):
        return set(questions.statuses(session, viewpoint, keys).filter("unchecked", pl.col("label").is_null())["key"])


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
    model = space.models.get()
    graph = space.graph(model.card.recipe.task)
    rows = np.arange(len(graph)) if domain is None else graph.in_domain(domain)
    with space.store.reading() as session:
        [pooled] = pool_rows(session, graph, [pool or (domain and "domain")], domain, params or {})
    rows = rows if pooled is None else np.intersect1d(rows, pooled)
    rows = graph.shuffled(np.intersect1d(rows, graph.rows_of(worth_asking(space) - set(leave_out))), ask.seed)
    p_fake, value = np.zeros(len(graph)), np.zeros(len(graph))
    if len(rows):
        candidates = model.detector.candidates(graph, rows, space.encoders)
        ranked = rows[SELECTORS[strategy](candidates, ask)]
        p_fake[rows], value[ranked] = candidates.p_fake, 1 - np.arange(len(rows)) / len(rows)
        rows = without_near_copies(graph, ranked, ask.count)
    return graph.stories[rows].select(
        "id",
        label=pl.lit(None, TEXT),
        text=pl.concat_str("title", "text", separator="\n", ignore_nulls=True).str.slice(0, _BATCH_CHARACTERS),
        p_fake=pl.Series(p_fake[rows]),
        learning_value=pl.Series(value[rows]),
        domain="domain",
        url="url",
        key="key",
    )
