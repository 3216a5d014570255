"""What every request passes first: the Host header, the token, the origin of writes, and the body's size."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphfnd.desk.rendering import sign_in_first
from graphfnd.desk.visitors import Visitors
from graphfnd.errors import GraphfndError
from graphfnd.progress import log

MAX_BODY_BYTES, MAX_FILES_BYTES = 2 << 20, 256 << 20
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_OPEN_PATHS = ("/login", "/logout", "/static/", "/health")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Gate:
    def __init__(self, app: ASGIApp, names: Collection[str], visitors: Visitors) -> None:
        self._app = app
        self._names = {name.lower() for name in (*LOOPBACK_NAMES, *names)}
        self._visitors = visitors

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received, most = 0, MAX_FILES_BYTES if scope["path"] == "/load" else MAX_BODY_BYTES

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(413, _too_large(most))
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, counted)
        try:
            refusal = self._refusal(request, most) or await self._stranger(request)
        except HTTPException as error:
            refusal = _refuse(error.status_code, error.detail)
        await (refusal or self._app)(scope, counted, with_headers)

    async def _stranger(self, request: Request) -> Response | None:
        try:
            request.scope["visitor"] = self._visitors.of(request)
        except GraphfndError as error:
            log.error(f"Error: {error}")
            return _refuse(503, "The desk cannot read its tokens. Its log says why.")
        if request.scope["visitor"] is not None or request.scope["path"].startswith(_OPEN_PATHS):
            return None
        if request.scope["path"].startswith("/api/"):
            return _refuse(401, "Send a token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        return await sign_in_first(request)

    def _refusal(self, request: Request, most: int) -> Response | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        try:
            name, origin = urlsplit(f"//{host}").hostname, urlsplit(headers.get("origin", f"//{host}")).netloc
        except ValueError:
            name = origin = None
        # A page elsewhere can point a name of its own at this address, but cannot forge the Host header.
        if name not in self._names:
            return _refuse(400, "The desk is not served under this host name. Add it with --allow-host.")
        if request.method not in ("GET", "HEAD"):
            if origin != host or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
                return _refuse(403, "A request from another site may not write.")
            if int(headers.get("content-length") or 0) > most:
                return _refuse(413, _too_large(most))
        return None


def _too_large(most: int) -> str:
    return f"This request's body may hold at most {most >> 20} MB."


def _refuse(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
