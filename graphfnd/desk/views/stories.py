"""One story, its verdicts, and the claim that it tells."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Request
from fastapi.responses import Response

from graphfnd.desk.needs import Field, Reviewer, TheProject, TheWorkspace
from graphfnd.desk.rendering import link, local, page, see, visitor
from graphfnd.errors import GraphfndError, InputError
from graphfnd.project import Project, workspace_of
from graphfnd.workflows import explaining, judging, reviewing, triaging

router = APIRouter()

_RETELLINGS_SHOWN = 50


@router.get("/story")
def story(request: Request, project: TheProject, id: str, namespace: str | None = None, back: str = "/") -> Response:
    return _story_page(request, project, id, namespace, back)


@router.get("/picture")
def picture(space: TheWorkspace, id: str, namespace: str | None = None) -> Response:
    """Asked for by story, never by file name."""
    if (found := reviewing.picture(space, id, namespace)) is None:
        raise HTTPException(404, "This story has no picture.")
    return Response(found[0], media_type=f"image/{found[1]}")


@router.post("/story")
def judge(
    request: Request,
    project: TheProject,
    by: Reviewer,
    id: Field,
    namespace: Field,
    label: Field,
    rating: Field = "",
    note: Field = "",
    url: Field = "",
    overrules: Field = "",
    back: Field = "/",
) -> Response:
    typed = {} if label == "undo" else {"rating": rating.strip(), "note": note.strip(), "url": url.strip()}
    remarks = typed.get("rating"), typed.get("note"), typed.get("url")
    try:
        theirs = judging.judge(workspace_of(project), f"{namespace}:{id}", label, remarks, by, overrules)
    except InputError as error:
        return _story_page(request, project, id, namespace, back, typed=typed, problem=str(error))
    onward = link("/story", id=id, namespace=namespace, back=local(back))
    if theirs is None:
        return see(onward)
    fields = {"id": id, "namespace": namespace, "label": label, "back": back, **typed}
    shown = project.story(id, namespace=namespace)
    return page(request, "overrule", 409, story=shown, theirs=theirs, label=label, fields=fields, onward=onward)


@router.get("/claim")
def claim(
    request: Request,
    space: TheWorkspace,
    id: str,
    namespace: str | None = None,
    back: str = "/",
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    stories = triaging.claim(space, id, namespace)
    return page(request, "claim", stories=stories, offset=offset, limit=_RETELLINGS_SHOWN, back=local(back))


@router.post("/merge")
def merge(project: TheProject, by: Reviewer, claims: Annotated[list[str], Form()] = [], back: Field = "/") -> Response:  # noqa: B006
    project.merge_claims(*(claim.strip() for claim in claims), by=by)
    return see(local(back))


@router.post("/split")
def split(project: TheProject, by: Reviewer, key: Field, back: Field = "/") -> Response:
    namespace, _, id = key.partition(":")
    project.split_claim(id, by=by, namespace=namespace)
    return see(local(back))


def _story_page(
    request: Request, project: Project, id: str, namespace: str | None, back: str, **refused: Any
) -> Response:
    space, shown = workspace_of(project), project.story(id, namespace=namespace, drawings=True)
    values: dict[str, Any] = {"explained": None, "failure": None, "typed": {}, "problem": None} | refused
    try:
        explained = values["explained"] = project.explain(id, namespace=shown["namespace"])
        values |= {"rate": explaining.points_per_log_odds(explained["experts"]), "meaning": explaining.meaning}
    except GraphfndError as error:  # The story can still be read and judged.
        values["failure"] = str(error)
    asking = visitor(request)
    own = judging.own(space, shown["key"], asking.name if asking else None)
    ratings = space.settings.ratings
    return page(
        request, "story", 400 if refused else 200, story=shown, own=own, back=local(back), ratings=ratings, **values
    )
