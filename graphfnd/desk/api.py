"""The JSON API. /api/openapi.json describes it."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from graphfnd.project import Project, workspace_of
from graphfnd.records import OWN_NAMESPACE
from graphfnd.workspace import Workspace

router = APIRouter(prefix="/api")

Name = Annotated[str, Field(min_length=1, max_length=500)]


def _project(request: Request) -> Project:
    return request.app.state.project


def _workspace(request: Request) -> Workspace:
    return workspace_of(_project(request))


TheProject = Annotated[Project, Depends(_project)]
TheWorkspace = Annotated[Workspace, Depends(_workspace)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Filters(_Strict):
    search: Annotated[str, Field(max_length=200)] = ""
    domain: str | None = None
    status: Literal["unchecked", "repeats", "fake", "real", "unsure", "all"] = "unchecked"
    since: str | None = None
    until: str | None = None
    sort: Literal["score", "reach", "growth"] = "score"
    limit: Annotated[int, Field(ge=1, le=1000)] = 20
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


class Verdict(_Strict):
    id: Name
    label: Literal["fake", "real", "unsure", "undo"]
    rating: Name | None = None
    note: Annotated[str, Field(max_length=10_000)] | None = None
    url: Annotated[str, Field(max_length=2_000, description="of the published check")] | None = None
    by: Name | None = None
    namespace: Name | None = None


class Engagement(_Strict):
    user_id: Name
    kind: Literal["post", "repost", "reply"] = "post"
    at: Annotated[int, Field(ge=0, le=10**11, description="UTC epoch seconds")] | None = None
    text: str | None = None


class PostedStory(_Strict):
    text: str | None = None
    title: str | None = None
    domain: Name | None = None
    engagements: list[Engagement] = []
    user_namespace: Name = OWN_NAMESPACE


def rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", date_format="iso"))


@router.get("/stories")
def stories(project: TheProject, filters: Annotated[Filters, Query()]) -> Mapping[str, Any]:
    """Stories by their latest score, highest first."""
    return project.triage(**filters.model_dump())


@router.get("/story")
def story(project: TheProject, id: str, namespace: str | None = None) -> Mapping[str, Any]:
    """One story, with its verdicts and first replies."""
    return project.story(id, namespace=namespace)


@router.get("/explain")
def explain(project: TheProject, id: str, namespace: str | None = None) -> Mapping[str, Any]:
    """A story's score and the evidence behind it."""
    return project.explain(id, namespace=namespace)


@router.get("/user")
def user(project: TheProject, id: str, namespace: str | None = None) -> Mapping[str, Any]:
    """One account, with its record and latest engagements."""
    return project.user(id, namespace=namespace)


@router.get("/select")
def select(
    project: TheProject, domain: str | None = None, n: Annotated[int, Query(ge=1, le=1000)] = 20
) -> list[dict[str, Any]]:
    """The stories most worth labelling next."""
    return rows(project.select(domain, n))


@router.get("/match")
def match(
    project: TheProject, text: Annotated[str, Query(max_length=10_000)], n: Annotated[int, Query(ge=1, le=100)] = 3
) -> list[dict[str, Any]]:
    """The published fact-checks nearest to a text."""
    return rows(project.match(text, n))


@router.get("/queries/{name}")
def query(project: TheProject, request: Request, name: str, namespace: str | None = None) -> list[dict[str, Any]]:
    """A named query. Its parameters go in the query string."""
    params = {key: value for key, value in request.query_params.items() if key != "namespace"}
    return rows(project.query(name, params, namespace=namespace))


@router.get("/stats")
def stats(project: TheProject) -> Mapping[str, Any]:
    """What the graph holds."""
    return project.stats()


@router.get("/runs")
def runs(project: TheProject) -> list[dict[str, Any]]:
    """Past jobs, ingests and scoring runs."""
    return rows(project.job_history(everything=True))


@router.get("/models")
def models(project: TheProject) -> list[dict[str, Any]]:
    """The saved models and their validation figures."""
    return rows(project.models())


@router.post("/verdicts")
def verdict(project: TheProject, given: Verdict) -> dict[str, int]:
    """Record a verdict, or take back one's own latest."""
    return project.label(given.id, **given.model_dump(exclude={"id"}))


@router.post("/score")
def score(project: TheProject, posted: PostedStory) -> Mapping[str, Any]:
    """Score a story without storing it."""
    return project.score(**posted.model_dump())


@router.get("/retraining")
def retraining(request: Request) -> Mapping[str, Any]:
    """How the retraining started from the Teach page is getting on."""
    return request.app.state.retraining.status
