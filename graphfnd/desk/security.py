"""What every request passes first: the Host header, the token, the origin of writes, and the body's size."""

import hashlib
import hmac
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2 << 20
SESSION_COOKIE = "graphfnd_session"
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_OPEN_PATHS = ("/login", "/static/", "/health")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_TOO_LARGE = f"A request's body may hold at most {MAX_BODY_BYTES >> 20} MB."


def session_of(token: str) -> str:
    """What the browser keeps instead of the token."""
    return hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


class Gate:
    def __init__(self, app: ASGIApp, names: Collection[str], token: str | None) -> None:
        self._app = app
        self._names = {name.lower() for name in (*LOOPBACK_NAMES, *names)}
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, counted, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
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
            if int(headers.get("content-length") or 0) > MAX_BODY_BYTES:
                return _refuse(413, _TOO_LARGE)
        if self._token is None or path.startswith(_OPEN_PATHS):
            return None
        by_header = same(headers.get("authorization", ""), f"Bearer {self._token}")
        if by_header or same(request.cookies.get(SESSION_COOKIE, ""), session_of(self._token)):
            return None
        if path.startswith("/api/"):
            return _refuse(401, "Send the desk's token as `Authorization: Bearer TOKEN`.")
        return RedirectResponse("/login", 303)


def _refuse(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
