"""Who is asking: tokens, sessions and names."""

import secrets
import time
from typing import NamedTuple
from urllib.parse import unquote

from starlette.requests import Request

from graphfnd.errors import InputError
from graphfnd.workflows import admitting, labelling
from graphfnd.workspace import Workspace

SESSION_COOKIE, NAME_COOKIE = "graphfnd_session", "graphfnd_name"
SESSION_SECONDS = 12 * 3600


class Visitor(NamedTuple):
    name: str | None = None
    has_own_token: bool = False  # Otherwise the name is only what they say.


class Visitors:
    """Sessions are kept in memory, so a restart ends them too."""

    def __init__(self, space: Workspace, shared_token: str | None) -> None:
        self._space = space
        self._shared: dict[str, str | None] = {admitting.digest(shared_token): None} if shared_token else {}
        self._sessions: dict[str, tuple[str, float]] = {}  # each one's token's digest, and its end
        self.need_tokens = False
        self._owners()

    def of(self, request: Request) -> Visitor | None:
        """None for someone who may not come in."""
        owners, (scheme, _, token) = self._owners(), request.headers.get("authorization", "").partition(" ")
        digest, until = self._sessions.get(request.cookies.get(SESSION_COOKIE, ""), ("", 0))
        digest = admitting.digest(token) if scheme.lower() == "bearer" else digest if until > time.time() else ""
        if self.need_tokens and digest not in owners:
            return None
        if owner := owners.get(digest):
            return Visitor(owner, has_own_token=True)
        try:
            return Visitor(self.claimed(unquote(request.cookies.get(NAME_COOKIE, ""))[:80]))
        except InputError:
            return Visitor()

    def claimed(self, name: str) -> str:
        """A name that someone without a token of their own gives."""
        if (name := labelling.person(name)).casefold() in {(own or "").casefold() for own in self._owners().values()}:
            raise InputError(f"{name} has a token of their own. Use that, or give another name.")
        return name

    def sign_in(self, token: str) -> tuple[str, Visitor]:
        """A new session, and whose it is."""
        if (digest := admitting.digest(token)) not in (owners := self._owners()):
            raise InputError("That is not a token of this desk. Ask whoever runs it for one.")
        for session, (_, until) in list(self._sessions.items()):
            if until < time.time():
                self.sign_out(session)
        self._sessions[session := secrets.token_urlsafe(32)] = digest, time.time() + SESSION_SECONDS
        return session, Visitor(owners[digest], has_own_token=owners[digest] is not None)

    def sign_out(self, session: str) -> None:
        self._sessions.pop(session, None)

    def _owners(self) -> dict[str, str | None]:
        """Read each time, so that a revoked token ends at once. Revoking the last does not open the desk."""
        owners = self._shared | admitting.owners(self._space)
        self.need_tokens |= bool(owners)
        return owners
