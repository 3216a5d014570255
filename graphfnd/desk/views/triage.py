"""The ranked list, and the empty desk that takes a file."""

from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Form, Query, Request, UploadFile
from fastapi.responses import Response
from pydantic import ConfigDict

from graphfnd.desk.needs import Field, TheProject, TheWorkspace
from graphfnd.desk.rendering import download, local, page, see
from graphfnd.desk.shapes import Filters
from graphfnd.errors import InputError
from graphfnd.workflows import dropping, explaining, triaging

router = APIRouter()


class PageFilters(Filters):
    model_config = ConfigDict(extra="ignore")  # Mail and chat programs add parameters to links.

    format: Literal["html", "csv"] = "html"


@router.get("/")
def triage(
    request: Request, project: TheProject, space: TheWorkspace, filters: Annotated[PageFilters, Query()]
) -> Response:
    chosen = filters.model_dump(exclude={"format"})
    if filters.format == "csv":
        chosen.update(limit=2**31, offset=0, after=None, before=None)
        return download(pl.DataFrame(project.triage(**chosen)["stories"], infer_schema_length=None), "stories")
    found = project.triage(**chosen)
    if not found["total"] and not project.stats()["news"]:
        return page(request, "empty", layouts=dropping.LAYOUTS, report=None, problem=None)
    explaining.add_reasons(space, found["stories"])
    work = request.app.state.background.status
    return page(request, "triage", **found, filters=chosen, statuses=triaging.STATUSES, work=work)


@router.post("/score")
def score(request: Request, back: Field = "/") -> Response:
    request.app.state.background.score()
    return see(local(back))


@router.post("/load")
def load(
    request: Request,
    space: TheWorkspace,
    files: list[UploadFile],
    layout: Field = "",
    sure: Annotated[bool, Form()] = False,
) -> Response:
    given = [(file.filename, file.file) for file in files if file.filename]
    try:
        report = dropping.load(space, given, layout or None, dry_run=not sure)
    except InputError as error:
        return page(request, "empty", 400, layouts=dropping.LAYOUTS, report=None, problem=str(error))
    if not sure:
        return page(request, "empty", layouts=dropping.LAYOUTS, report=report, problem=None)
    request.app.state.background.score()
    return see("/", status="all")
