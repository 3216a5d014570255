"""The JSON API. /api/openapi.json describes it."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.security import HTTPBearer

from graphfnd import results
from graphfnd.desk import shapes
from graphfnd.desk.background import Status
from graphfnd.desk.describing import PROBLEMS, returns
from graphfnd.desk.needs import TheProject, TheWorkspace
from graphfnd.desk.rendering import visitor
from graphfnd.desk.shapes import rows
from graphfnd.desk.visitors import Visitor
from graphfnd.errors import GraphfndError, InputError
from graphfnd.workflows import asking

# Only to describe it: the gate has checked the token by now.
_TOKEN = HTTPBearer(scheme_name="token", description="From `graphfnd token add`, or GRAPHFND_TOKEN", auto_error=False)

router = APIRouter(prefix="/api", dependencies=[Depends(_TOKEN)], responses=PROBLEMS)
open_router = APIRouter()

Rows = list[dict[str, Any]]


@open_router.get("/health", **returns(shapes.Health, 503))
def health(space: TheWorkspace, response: Response) -> shapes.Health:
    """Whether the database answers. It needs no token, and so gives no reason."""
    try:
        asking.domains(space)
    except GraphfndError:
        response.status_code = 503
        return {"status": "down"}
    return {"status": "ok"}


@router.get("/stories", **returns(results.Triage))
def stories(project: TheProject, filters: Annotated[shapes.Filters, Query()]) -> results.Triage:
    """Stories by their latest score, highest first."""
    return project.triage(**filters.model_dump())


@router.get("/story", **returns(results.Story))
def story(project: TheProject, id: str, namespace: str | None = None) -> results.Story:
    """One story, with its verdicts and first replies."""
    return project.story(id, namespace=namespace)


@router.get("/explain", **returns(results.Explanation))
def explain(project: TheProject, id: str, namespace: str | None = None) -> results.Explanation:
    """A story's score and the evidence behind it."""
    return project.explain(id, namespace=namespace)


@router.get("/user", **returns(results.Account))
def user(
    project: TheProject,
    id: str,
    namespace: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> results.Account:
    """One account, with its record and its engagements, latest first."""
    return project.user(id, namespace=namespace, limit=limit, offset=offset)


@router.get("/select", **returns(list[shapes.Selected]))
def select(project: TheProject, domain: str | None = None, n: Annotated[int, Query(ge=1, le=1000)] = 20) -> Rows:
    """The stories most worth labelling next."""
    return rows(project.select(domain, n))


@router.get("/match", **returns(list[shapes.NearCheck]))
def match(
    project: TheProject, text: Annotated[str, Query(max_length=10_000)], n: Annotated[int, Query(ge=1, le=100)] = 3
) -> Rows:
    """The published fact-checks nearest to a text."""
    return rows(project.match(text, n))


@router.get("/queries/{name}", **returns(Rows))
def query(project: TheProject, request: Request, name: str, namespace: str | None = None) -> Rows:
    """A named query, with that query's columns. Its parameters go in the query string."""
    params = {key: value for key, value in request.query_params.items() if key != "namespace"}
    return rows(project.query(name, params, namespace=namespace))


@router.get("/stats", **returns(results.Stats))
def stats(project: TheProject) -> results.Stats:
    """What the graph holds."""
    return project.stats()


@router.get("/runs", **returns(list[shapes.PastRun]))
def runs(project: TheProject) -> Rows:
    """Past jobs, ingests and scoring runs."""
    return rows(project.job_history(everything=True))


@router.get("/models", **returns(list[shapes.ListedModel]))
def models(project: TheProject) -> Rows:
    """The saved models and their validation figures."""
    return rows(project.models())


@router.post("/verdicts", **returns(shapes.Recorded))
def verdict(request: Request, project: TheProject, given: shapes.Verdict) -> dict[str, int]:
    """Record a verdict, or take back one's own latest."""
    name, has_own_token = visitor(request) or Visitor()
    if given.by is not None and given.by != name:
        if has_own_token:
            raise InputError(f"This token is {name}'s, and records no one else's verdicts. Leave `by` out.")
        name = request.app.state.visitors.claimed(given.by)
    if name is None:
        raise InputError("Say whose verdict this is with `by`, or use a person's own token.")
    return project.label(given.id, **given.model_dump(exclude={"id", "by"}), by=name)


@router.post("/score", **returns(results.Explanation))
def score(project: TheProject, posted: shapes.PostedStory) -> results.Explanation:
    """Score a story without storing it. Sharers that the graph does not know come back as `unknown_users`."""
    return project.score(**posted.model_dump())


@router.get("/retraining", **returns(Status))
def retraining(request: Request) -> Status:
    """How the retraining or scoring that was started from a page is getting on."""
    return request.app.state.background.status
