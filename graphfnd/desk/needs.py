"""What a route can ask to be given."""

from typing import Annotated

from fastapi import Depends, Form, Request

from graphfnd.desk.rendering import visitor
from graphfnd.project import Project, workspace_of
from graphfnd.workspace import Workspace


class NamelessError(Exception):
    """The visitor must first say who they are."""


def _project(request: Request) -> Project:
    return request.app.state.project


def _workspace(request: Request) -> Workspace:
    return workspace_of(_project(request))


def _reviewer(request: Request) -> str:
    if not (asking := visitor(request)) or not asking.name:
        raise NamelessError
    return asking.name


TheProject = Annotated[Project, Depends(_project)]
TheWorkspace = Annotated[Workspace, Depends(_workspace)]
Reviewer = Annotated[str, Depends(_reviewer)]
Field = Annotated[str, Form(max_length=40_000)]
