"""Bringing the content of an older graph up to date, once its schema is. Each step can be repeated."""

from graphfnd.store import merge
from graphfnd.store.base import SCHEMA_VERSION, Session


def upgrade(session: Session, version: int) -> None:
    if version < 2:
        session.script("migrations/content-2")
        session.write("write/revision", revision="")  # It was a random token.
        session.bar(session.tombstones())
        merge.touch(session)
    session.write("write/marker", version=SCHEMA_VERSION)
