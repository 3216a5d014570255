"""The pages."""

import getpass
import secrets
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote, urlencode

import polars as pl
from fastapi import APIRouter, Form, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from graphfnd import pages
from graphfnd.analysis import pictures
from graphfnd.desk import security
from graphfnd.desk.api import Filters, TheProject, TheWorkspace, rows
from graphfnd.errors import ModelError
from graphfnd.workflows import asking, reviewing

router = APIRouter(include_in_schema=False)

_ROWS_SHOWN = 25
_NAME_COOKIE, _SEAT_COOKIE = "graphfnd_name", "graphfnd_seat"
_YEAR = 365 * 86_400

Field = Annotated[str, Form(max_length=600)]


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    html = pages.render(
        f"desk/{template}.html", path=request.url.path, reviewer=_reviewer(request), link=_link, **values
    )
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})


@router.get("/")
def triage(request: Request, project: TheProject, filters: Annotated[Filters, Query()]) -> Response:
    chosen = filters.model_dump()
    found = project.triage(**chosen)
    is_empty = not found["total"] and not project.stats()["news"]
    return page(request, "triage", **found, filters=chosen, statuses=reviewing.STATUSES, is_empty=is_empty)


@router.get("/story")
def story(request: Request, project: TheProject, id: str, namespace: str | None = None) -> Response:
    shown, explained = project.story(id, namespace=namespace, drawings=True), None
    with suppress(ModelError):
        explained = project.explain(id, namespace=shown["namespace"])
    return page(request, "story", story=shown, explained=explained)


@router.get("/picture")
def picture(space: TheWorkspace, id: str, namespace: str | None = None) -> Response:
    """Asked for by story, never by file name."""
    if (found := reviewing.picture(space, id, namespace)) is None:
        raise HTTPException(404, "This story has no picture.")
    return Response(found[0], media_type=f"image/{found[1]}")


@router.post("/story")
def judge(request: Request, project: TheProject, id: Field, namespace: Field, label: Field) -> Response:
    project.label(id, label, by=_reviewer(request), namespace=namespace)
    return _see("/story", id=id, namespace=namespace)


@router.get("/teach")
def teach(
    request: Request, project: TheProject, space: TheWorkspace, domain: str | None = None, last: str | None = None
) -> Response:
    """`last` is the story just judged; only now is the model's guess about it shown."""
    seat = request.cookies.get(_SEAT_COOKIE) or secrets.token_hex(8)
    values: dict[str, Any] = {"domain": domain, "story": None, "last": None, "domains": asking.domains(space)}
    values["has_model"] = space.models.current() is not None
    if domain is not None:
        if key := request.app.state.queue.next_for(seat, domain or None):
            namespace, _, id = key.partition(":")
            values["story"] = project.story(id, namespace=namespace)
        if last:
            namespace, _, id = last.partition(":")
            if (judged := project.story(id, namespace=namespace))["label"]:
                values["last"] = {**judged, **project.explain(id, namespace=namespace)}
    response = page(request, "teach", **values, retraining=request.app.state.retraining.status)
    response.set_cookie(_SEAT_COOKIE, seat, httponly=True, samesite="strict")
    return response


@router.post("/teach")
def answer(
    request: Request,
    project: TheProject,
    key: Field,
    answer: Annotated[Literal["fake", "real", "unsure", "skip", "undo"], Form()],
    domain: Field = "",
) -> Response:
    queue, seat = request.app.state.queue, request.cookies.get(_SEAT_COOKIE, "")
    namespace, _, id = key.partition(":")
    if answer == "skip":
        queue.skip(seat, key)
        return _see("/teach", domain=domain)
    project.label(id, answer, by=_reviewer(request), namespace=namespace)
    if answer == "undo":
        queue.hand_back(seat, domain or None, key)
    return _see("/teach", domain=domain, last=None if answer == "undo" else key)


@router.post("/retrain")
def retrain(request: Request, domain: Field = "") -> Response:
    request.app.state.retraining.start()
    return _see("/teach", domain=domain)


@router.post("/name")
def name(name: Annotated[str, Form(max_length=80)] = "") -> Response:
    response = _see("/teach")
    response.set_cookie(_NAME_COOKIE, quote(name.strip()), _YEAR, httponly=True, samesite="strict")
    return response


@router.get("/users")
def users(request: Request) -> Response:
    if (tables := request.app.state.overview.tables()) is None:
        return page(request, "users", tables=None)
    groups = tables["coordinated-sharing"].group_by("group", "group_size", maintain_order=True).head(3)
    shown = {
        name: table.head(_ROWS_SHOWN).to_dicts() for name, table in (tables | {"coordinated-sharing": groups}).items()
    }
    overlap = pictures.overlap(tables["domain-overlap"]) if tables["domain-overlap"].height else None
    totals = {"common": tables["common-users"].height, "groups": groups.select(pl.n_unique("group")).item()}
    return page(request, "users", tables=shown, overlap=overlap, totals=totals)


@router.get("/user")
def user(request: Request, project: TheProject, id: str, namespace: str | None = None) -> Response:
    return page(request, "user", user=project.user(id, namespace=namespace))


@router.get("/runs")
def runs(request: Request, project: TheProject) -> Response:
    return page(
        request, "runs", runs=rows(project.job_history(everything=True).head(100)), models=rows(project.models())
    )


@router.get("/login")
def login_form(request: Request) -> Response:
    return page(request, "login", failed=False)


@router.post("/login")
def login(request: Request, token: Field = "") -> Response:
    if not (expected := request.app.state.token) or not security.same(token, expected):
        return page(request, "login", 401, failed=True)
    response = _see("/")
    secure = request.url.scheme == "https"
    response.set_cookie(
        security.SESSION_COOKIE, security.session_of(expected), httponly=True, samesite="strict", secure=secure
    )
    return response


@router.get("/health")
def health() -> dict[str, str]:
    return {"status": "ok"}


def _reviewer(request: Request) -> str:
    return unquote(request.cookies.get(_NAME_COOKIE, ""))[:80] or getpass.getuser()


def _link(path: str, /, **query: Any) -> str:
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return f"{path}?{given}" if given else path


def _see(path: str, /, **query: Any) -> Response:
    return RedirectResponse(_link(path, **query), 303)
