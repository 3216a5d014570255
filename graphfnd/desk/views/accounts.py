"""Lists of accounts, and one account."""

import time
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from graphfnd.analysis import pictures
from graphfnd.desk.needs import TheProject
from graphfnd.desk.rendering import download, link, page
from graphfnd.errors import InputError
from graphfnd.workflows import audiences

router = APIRouter()

Offset = Annotated[int, Query(ge=0, le=10**9)]
Format = Literal["html", "csv"]

_ROWS = 50
_PATIENCE = 0.3  # seconds, before a page says that it is working


@router.get("/users")
def users(request: Request) -> Response:
    lists: dict[str, Any] = {}
    deadline = time.monotonic() + _PATIENCE
    for name in ("overlap", "common", "spreaders", "transfer", "groups"):
        try:
            lists[name] = request.app.state.audiences.listing(name, patience=max(0, deadline - time.monotonic()))
        except InputError as error:  # The other lists are still worth showing.
            lists[name] = str(error)
    pairs = lists["overlap"].rows if isinstance(lists["overlap"], audiences.Listing) else pl.DataFrame()
    overlap = pairs.height and pictures.overlap(pairs, lambda one, other: link("/users/both", one=one, other=other))
    return page(request, "users", lists=lists, overlap=overlap)


@router.get("/users/{name}")
def listing(
    request: Request,
    name: str,
    one: str = "",
    other: str = "",
    search: Annotated[str, Query(max_length=200)] = "",
    offset: Offset = 0,
    format: Format = "html",
) -> Response:
    found = request.app.state.audiences.listing(name, one, other, None if format == "csv" else _PATIENCE)
    found = found and found._replace(rows=audiences.searched(found.rows, search))
    if format == "csv":
        return download(found.rows, name)
    asked = {"name": name, "one": one, "other": other, "search": search, "offset": offset, "limit": _ROWS}
    return page(request, "listing", found=found, **asked)


@router.get("/user")
def user(
    request: Request,
    project: TheProject,
    id: str,
    namespace: str | None = None,
    offset: Offset = 0,
    format: Format = "html",
) -> Response:
    if format == "csv":
        rows = pl.DataFrame(project.user(id, namespace=namespace, limit=2**31)["history"], infer_schema_length=None)
        times = pl.from_epoch(pl.col("^at$").cast(pl.Int64)).dt.replace_time_zone("UTC")
        return download(rows.with_columns(times), "posts")
    shown = project.user(id, namespace=namespace, limit=_ROWS, offset=offset)
    return page(request, "user", user=shown, offset=offset, limit=_ROWS)
