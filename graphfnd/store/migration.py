"""Bringing a graph of format 1 up to date. Each step can be repeated."""

from graphfnd.store import merge
from graphfnd.store.base import SCHEMA_VERSION, Session


def from_format_1(session: Session) -> None:
    session.script("migrations/content-2")
    session.write("write/revision", revision="")  # It was a random token.
    session.bar(session.tombstones())
    merge.touch(session)
    session.write("write/marker", version=SCHEMA_VERSION)
