"""Putting the desk together, and serving it."""

import ipaddress
import os
import socket
import threading
from collections.abc import AsyncIterator, Collection
from contextlib import suppress

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from graphfnd import pages
from graphfnd.desk import api, describing, views
from graphfnd.desk.background import Background
from graphfnd.desk.needs import NamelessError
from graphfnd.desk.rendering import page, sign_in_first
from graphfnd.desk.security import Gate
from graphfnd.desk.visitors import Visitors
from graphfnd.errors import GraphfndError, InputError, ModelError, NotFoundError
from graphfnd.files import write_text
from graphfnd.progress import log
from graphfnd.project import Project, workspace_of
from graphfnd.settings import FILE_NAME
from graphfnd.workflows.audiences import Audiences
from graphfnd.workflows.teaching import Queue

TOKEN_VARIABLE = "GRAPHFND_TOKEN"

_LEAST_TOKEN_CHARACTERS = 16
_STATUSES = ((NotFoundError, 404), (InputError, 400), (ModelError, 409), (GraphfndError, 503), (OSError, 503))


def create_app(project: Project, names: Collection[str] = (), token: str | None = None) -> FastAPI:
    space = workspace_of(project)

    async def reading_often() -> AsyncIterator[None]:
        with space.store_to_fill.reading_often():
            yield

    # No /docs page: it would load its scripts from another host.
    app = FastAPI(title="graphfnd", version="1", docs_url=None, redoc_url=None, openapi_url="/api/openapi.json")
    app.state.project, app.state.visitors, app.state.background = project, Visitors(space, token), Background(project)
    app.state.queue, app.state.audiences = Queue(space), Audiences(space)
    for router in (api.router, api.open_router, views.router):
        app.include_router(router, dependencies=[Depends(reading_often)])
    app.mount("/static", StaticFiles(directory=pages.TEMPLATES / "static"))
    app.add_middleware(Gate, names=names, visitors=app.state.visitors)
    for kind in (GraphfndError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain_failure)
    app.add_exception_handler(NamelessError, _ask_for_name)
    describing.complete(app)
    return app


def serve(project: Project, host: str = "127.0.0.1", port: int = 8000, names: Collection[str] = ()) -> None:
    token = os.environ.get(TOKEN_VARIABLE) or None
    app = create_app(project, [host, *names], token)
    is_exposed = (names or not _is_loopback(host)) and not app.state.visitors.need_tokens
    if is_exposed or (token and len(token) < _LEAST_TOKEN_CHARACTERS):
        raise InputError(
            f"Beyond loopback the desk needs a token of {_LEAST_TOKEN_CHARACTERS} or more characters. Run `graphfnd "
            f"token add NAME`, or set {TOKEN_VARIABLE}, for example to the output of `openssl rand -hex 24`."
        )
    if project.folder.is_dir() and not any(project.folder.iterdir()):
        write_text(project.folder / FILE_NAME, "")  # An empty folder becomes a project, to drop a file on.
    project.stats()  # A wrong server address or password should stop the start.
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    log.info(f"The review desk is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
    threading.Thread(target=_warm_up, args=[project], daemon=True).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])


def _warm_up(project: Project) -> None:
    """With the graph and the model in memory, a story's page needs no walk of the database."""
    with suppress(GraphfndError):
        workspace_of(project).keep_in_memory = True
        workspace_of(project).graph()
        for story in project.triage(limit=1, status="all")["stories"]:
            project.explain(str(story["id"]), namespace=str(story["namespace"]))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


async def _ask_for_name(request: Request, _: Exception) -> Response:
    return await sign_in_first(request)


def _explain_failure(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        status, detail = (
            422,
            "; ".join(f"{'.'.join(map(str, part['loc']))}: {part['msg']}" for part in error.errors()[:5]),
        )
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    else:
        status, detail = next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)
    return page(request, "error", status, detail=detail)
