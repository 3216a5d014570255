"""Sets of stories chosen by a query in cypher/pools or by the user's own read-only Cypher."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphfnd.errors import InputError, require_known
from graphfnd.graph import Array, Graph
from graphfnd.store import queries
from graphfnd.store.base import Session

_SECONDS = 120


def pool_rows(
    session: Session, graph: Graph, pools: Sequence[str | None], domain: str | None, params: Mapping[str, Any]
) -> list[Array | None]:
    """The rows of each pool. The pools share `params`, and `$domain` defaults to `domain`."""
    offered = ({"domain": domain} if domain else {}) | dict(params)
    texts = [pool if _is_cypher(pool) else _named(pool).text for pool in filter(None, pools)]
    for name in params:
        require_known("pool parameter", name, {used for text in texts for used in re.findall(r"\$(\w+)", text)})
    return [None if pool is None else _rows(session, graph, pool, offered) for pool in pools]


def _rows(session: Session, graph: Graph, pool: str, offered: Mapping[str, Any]) -> Array:
    if _is_cypher(pool):
        used = {name: value for name, value in offered.items() if f"${name}" in pool}
        found = session.fetch_untrusted(pool, used, _SECONDS)
        if "key" not in found.columns:
            raise InputError("A pool's query must return a column called key: RETURN n.key AS key.")
    else:
        query = _named(pool)
        given = {name: value for name, value in offered.items() if name in query.parameters}
        found = session.read(f"pools/{pool}", **query.bind(given))
    rows = graph.rows_of(found["key"])
    return np.unique(rows[rows >= 0])


def _is_cypher(pool: str) -> bool:
    return " " in pool.strip()


def _named(pool: str) -> queries.Query:
    require_known("pool", pool, queries.names("pools"))
    return queries.load(f"pools/{pool}")
