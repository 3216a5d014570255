"""The library in cypher/analysis: bare ids go in, and bare ids and readable times come out."""

from collections.abc import Mapping
from typing import Any

import polars as pl
import polars.selectors as cs

from graphfnd.errors import InputError, require_known
from graphfnd.records import key_parts
from graphfnd.store import queries, questions
from graphfnd.store.base import Session


def catalogue() -> pl.DataFrame:
    def signature(query: queries.Query) -> str:
        return " ".join(name if p.default is None else f"{name}={p.default}" for name, p in query.parameters.items())

    listed = [queries.load(f"analysis/{name}") for name in queries.names("analysis")]
    return pl.DataFrame(
        {"name": query.name, "parameters": signature(query), "question": query.question} for query in listed
    )


def run(session: Session, name: str, params: Mapping[str, Any], namespace: str | None) -> pl.DataFrame:
    require_known("query", name, queries.names("analysis"))
    query = queries.load(f"analysis/{name}")
    bound = query.bind(params)
    for parameter, value in bound.items():
        kind = query.parameters[parameter].kind
        if kind in ("story", "user"):
            bound[parameter] = questions.resolve(session, kind, value, namespace)
        elif kind == "domain":
            questions.domains(session, value)
        elif not (0 if parameter == "seconds" else 1) <= value < 2**31:
            raise InputError(f"{parameter}={value} is out of range. Give a positive number.")
    if name == "coordinated-sharing":
        from graphfnd.analysis.coordination import coordinated_links  # The others need not wait for scipy.

        return _for_people(coordinated_links(session, **bound))
    rows = session.read(f"analysis/{name}", **bound)
    return _for_people(_by_domain_as_columns(rows) if "by_domain" in rows else rows)


def _by_domain_as_columns(rows: pl.DataFrame) -> pl.DataFrame:
    if rows.is_empty():
        return rows.drop("by_domain")
    rows = rows.with_row_index("row")
    long = rows.select("row", rows.drop_in_place("by_domain")).explode("by_domain").unnest("by_domain")
    for (domain,), own in sorted(long.partition_by("domain", as_dict=True).items()):
        share = (pl.col("fake") / (pl.col("fake") + pl.col("real"))).fill_nan(None)
        count = f"{domain}_stories"
        own = own.select("row", pl.col("stories").alias(count), share.alias(f"{domain}_fake_share"))
        rows = rows.join(own, on="row", how="left", maintain_order="left").with_columns(pl.col(count).fill_null(0))
    return rows.drop("row")


def _for_people(rows: pl.DataFrame) -> pl.DataFrame:
    times = cs.by_name("at", "first_at", require_all=False)
    rows = rows.with_columns((times * 1000).cast(pl.Datetime("ms", "UTC")))
    keyed = [name for name in ("user", "story") if name in rows] + (
        ["other"] if {"user", "other"} <= set(rows.columns) else []
    )
    for name in keyed:
        namespace, id = key_parts(name)
        rows = rows.with_columns(id.alias(name), namespace.alias("other_namespace" if name == "other" else "namespace"))
    return rows
