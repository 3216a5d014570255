"""Models, and what has run."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from graphfnd.desk.needs import TheProject, TheWorkspace
from graphfnd.desk.rendering import download, page
from graphfnd.desk.shapes import rows
from graphfnd.workflows import asking

router = APIRouter()

_ROWS = 50


@router.get("/runs")
def runs(
    request: Request, project: TheProject, space: TheWorkspace, offset: Annotated[int, Query(ge=0)] = 0
) -> Response:
    past = project.job_history(everything=True)
    shown = [
        run | {"reasons": asking.rejections(space, run["run"]).to_dicts() if run["rejected"] else []}
        for run in rows(past[offset : offset + _ROWS])
    ]
    return page(request, "runs", runs=shown, total=len(past), offset=offset, limit=_ROWS, models=rows(project.models()))


@router.get("/rejected")
def rejected(space: TheWorkspace, run: str) -> Response:
    return download(asking.rejections(space, run), "reasons")
