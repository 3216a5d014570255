"""What all pages share: their frame, links, redirects and downloads."""

import re
import shlex
from typing import Any
from urllib.parse import urlencode

import polars as pl
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from graphfnd import pages
from graphfnd.desk.visitors import SESSION_COOKIE, Visitor
from graphfnd.project import workspace_of
from graphfnd.spreadsheet import as_csv

_NOT_KEPT = {"Cache-Control": "no-store"}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    space, query = workspace_of(request.app.state.project), dict(request.query_params)

    def varied(**changes: Any) -> str:
        return link(request.url.path, **query | changes)

    html = pages.render(
        f"desk/{template}.html",
        path=request.url.path,
        here=varied() if request.method == "GET" else "/",
        visitor=visitor(request),
        has_session=SESSION_COOKIE in request.cookies,
        link=link,
        varied=varied,
        graphfnd=f"graphfnd --project {shlex.quote(str(space.folder))}",
        **values,
    )
    return HTMLResponse(html.encode(errors="replace"), status, _NOT_KEPT)


def visitor(request: Request) -> Visitor | None:
    return request.scope.get("visitor")


async def sign_in_first(request: Request) -> Response:
    """A page comes back afterwards, and a form is sent again."""
    if request.method in ("GET", "HEAD"):
        return see("/login", next=link(request.url.path, **request.query_params))
    if not request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        return sign_in_page(request, "/", [], "Nothing was done, because you are not signed in.")
    return sign_in_page(request, request.url.path, await carried(request), status=401)


async def carried(request: Request) -> list[tuple[str, Any]]:
    """The fields of a form that waits for its sender to sign in."""
    return [(name, value) for name, value in (await request.form()).multi_items() if name not in ("token", "name")]


def sign_in_page(
    request: Request, next: str, fields: list[tuple[str, Any]], problem: str | None = None, status: int = 200
) -> Response:
    return page(request, "login", 401 if problem else status, next=local(next), fields=fields, problem=problem)


def link(path: str, /, **query: Any) -> str:
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return f"{path}?{given}" if given else path


def local(address: str) -> str:
    """An address that came with a request may lead only to the desk itself."""
    return address if re.fullmatch(r"/(\w+(/\w+)?)?(\?[!-~]*)?", address, re.ASCII) else "/"


def see(path: str, /, **query: Any) -> Response:
    return RedirectResponse(link(path, **query), 303)


def download(rows: pl.DataFrame, name: str) -> Response:
    """With the mark by which a spreadsheet knows UTF-8."""
    headers = _NOT_KEPT | {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(as_csv(rows).encode("utf-8-sig"), media_type="text/csv", headers=headers)
