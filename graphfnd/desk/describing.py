"""The OpenAPI document. Responses are described by the types that `Project` returns, and not filtered by them."""

from typing import Any

import msgspec
from fastapi import FastAPI

from graphfnd.desk.shapes import Problem

_PROBLEMS = {
    400: "The input cannot be used",
    401: "The token is missing, wrong or revoked",
    403: "The request came from another site",
    404: "There is no such story, account, domain or query",
    409: "There is no model, or it cannot be loaded",
    413: "The body is too large",
    422: "A parameter or field is malformed",
    503: "The database cannot be reached",
}
_schemas: dict[str, Any] = {}


def _response(description: str, kind: Any) -> dict[str, Any]:
    [schema], named = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    _schemas.update(named)
    return {"description": description, "content": {"application/json": {"schema": schema}}}


PROBLEMS: dict[int | str, Any] = {status: _response(what, Problem) for status, what in _PROBLEMS.items()}


def returns(kind: Any, *statuses: int) -> dict[str, Any]:
    """The options of a route that answers with this type."""
    return {"response_model": None, "responses": {status: _response("The answer", kind) for status in (200, *statuses)}}


def complete(app: FastAPI) -> None:
    """FastAPI keeps the document that it first made."""
    app.openapi()["components"]["schemas"].update(_schemas)
