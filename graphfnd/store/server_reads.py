"""Reading from Neo4j fast, and within a small cap on a transaction's memory.

The driver spends ten times longer on a record than on a row within one, but the server must hold in memory all that
it packs into a record. So rows are packed only where their number has a bound, and otherwise streamed.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import neo4j
import polars as pl

from graphfnd.records import frame
from graphfnd.store.queries import Query

# Each row of these stems from one node of the query's first pattern. This many nodes make a page.
_SCANS = {
    "user-nodes": 100_000,
    "profiles": 50_000,
    "story-nodes": 100_000,
    "arrivals": 100_000,
    "statuses": 20_000,
    "story-sources": 20_000,
    "tellings": 50_000,
    "stories": 1_000,
    "verdicts": 20_000,
}
_FIRST_NODE = re.compile(r"MATCH \((\w+):(\w+)\)")
_ROWS_PER_FRAME = 100_000

Transaction = neo4j.ManagedTransaction | neo4j.Transaction


def rows(transaction: Transaction, query: Query, parameters: Mapping[str, Any], is_wide: bool) -> pl.DataFrame:
    found: Iterator[Any]
    if query.name in _SCANS:
        found = chain.from_iterable(_pages(transaction, query, parameters))
    elif "keys" in parameters:
        text = _packed(query, query.text)
        if is_wide:
            text = f"UNWIND $keys AS one CALL (one) {{ {_packed(query, query.text.replace('$keys', '[one]'), 'one')} }}"
            text += " RETURN rows"
        found = chain.from_iterable(record[0] for record in transaction.run(text, dict(parameters)))
    else:
        split = query.split_by_account()
        text = "MATCH (u:User) CALL (u) {{\n{} }} {}".format(*split) if split else query.text
        found = (record.values() for record in transaction.run(text, dict(parameters)))
    parts = iter(lambda: list(islice(found, _ROWS_PER_FRAME)), [])
    return pl.concat([frame(query.columns), *(pl.DataFrame(part, dict(query.columns), orient="row") for part in parts)])


def _packed(query: Query, text: str, imported: str = "") -> str:
    columns = ", ".join(f"`{name}`" for name in query.columns)
    return f"CALL ({imported}) {{\n{text}\n}} RETURN collect([{columns}]) AS rows"


def _pages(transaction: Transaction, query: Query, parameters: Mapping[str, Any]) -> Iterator[list[Any]]:
    """By the index of keys, so that a node added meanwhile makes no other come twice or not at all."""
    (node, label), size = _FIRST_NODE.findall(query.text)[0], _SCANS[query.name]
    text = (
        f"MATCH (x:{label}) WHERE x.key > $after WITH x ORDER BY x.key LIMIT {size} WITH collect(x) AS page "
        f"CALL (page) {{ {_packed(query, f'UNWIND page AS {node} {query.text}', 'page')} }} "
        f"RETURN rows, page[{size - 1}].key"
    )
    after = ""
    while after is not None:
        page, after = transaction.run(text, {**parameters, "after": after}).single(strict=True)
        yield page
