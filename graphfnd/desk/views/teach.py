"""Judging the selector's stories one at a time."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request
from fastapi.responses import Response

from graphfnd.desk.needs import Field, Reviewer, TheProject, TheWorkspace
from graphfnd.desk.rendering import link, page, see
from graphfnd.errors import GraphfndError
from graphfnd.workflows import asking, judging
from graphfnd.workflows.labelling import NO_REMARKS

router = APIRouter()


@router.get("/teach")
def teach(
    request: Request,
    project: TheProject,
    space: TheWorkspace,
    by: Reviewer,
    domain: str | None = None,
    last: str | None = None,
) -> Response:
    """`last` is the story just judged; only now is the model's guess about it shown."""
    values: dict[str, Any] = {"domain": domain, "story": None, "last": None, "domains": asking.domains(space)}
    values["has_model"] = space.models.current() is not None
    if domain is not None and (key := request.app.state.queue.next_for(by, domain or None)):
        namespace, _, id = key.partition(":")
        values["story"] = project.story(id, namespace=namespace)
    with suppress(GraphfndError):  # The next story is shown even if the last one has gone, or cannot be scored.
        if last and (own := judging.own(space, last, by)):
            namespace, _, id = last.partition(":")
            values["last"] = {"key": last, "label": own["label"], "headline": id, "p_fake": None}
            explained = project.explain(id, namespace=namespace)
            values["last"] |= {"headline": explained["headline"] or id, "p_fake": explained["p_fake"]}
    return page(request, "teach", **values, work=request.app.state.background.status)


@router.post("/teach")
def answer(
    request: Request,
    project: TheProject,
    space: TheWorkspace,
    by: Reviewer,
    key: Field,
    answer: Annotated[Literal["fake", "real", "unsure", "skip", "undo"], Form()],
    domain: Field = "",
    overrules: Field = "",
) -> Response:
    queue, onward = request.app.state.queue, link("/teach", domain=domain)
    if answer == "skip":
        queue.skip(by, domain or None, key)
        return see(onward)
    if answer == "undo":
        judging.take_back(space, key, by)
        queue.hand_back(by, domain or None, key)
        return see(onward)
    if (theirs := judging.judge(space, key, answer, NO_REMARKS, by, overrules)) is None:
        return see("/teach", domain=domain, last=key)
    namespace, _, id = key.partition(":")
    shown, fields = project.story(id, namespace=namespace), {"key": key, "answer": answer, "domain": domain}
    return page(request, "overrule", 409, story=shown, theirs=theirs, label=answer, fields=fields, onward=onward)


@router.post("/retrain")
def retrain(request: Request, domain: Field = "") -> Response:
    request.app.state.background.retrain()
    return see("/teach", domain=domain)
