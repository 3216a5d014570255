"""Where the embedded engine's newest engagements wait.

Adding an edge makes the engine rewrite those around it, so a small load of many accounts would rewrite them all. Such
loads go into a table of their own, RECENT, which is merged into ENGAGED when it has grown.
"""

from collections.abc import Sequence

from graphfnd.progress import log
from graphfnd.scratch import Part, pile
from graphfnd.store.base import Session

_LARGEST_SHARE = 0.1  # of all engagements
_WORTH_ANNOUNCING = 2_000_000


def exists(session: Session) -> bool:
    return not session.read("recent/exists").is_empty()


def included(session: Session, statement: str) -> str:
    """One of our own statements, made to see the recent engagements too."""
    if ":ENGAGED]" in statement and exists(session):
        return statement.replace(":ENGAGED]", ":ENGAGED|RECENT]")
    return statement


def add(session: Session, parts: Sequence[Part]) -> None:
    if not parts:
        return
    waiting = session.read("recent/count").item() if exists(session) else 0
    if waiting + sum(part.rows for part in parts) > _LARGEST_SHARE * session.engagement_count():
        settle(session, parts)
    else:
        session.write("recent/create")
        session.load_parts("add-recent", parts)


def settle(session: Session, parts: Sequence[Part] = ()) -> None:
    """Leave every engagement in ENGAGED, these new ones too."""
    with pile() as disk:
        if exists(session):
            if session.engagement_count() > _WORTH_ANNOUNCING:
                log.info("Merging recent engagements into the graph.")
            disk.add(session.read("recent/all"))
            session.write("recent/drop")
        session.load_parts("add-settled", [*disk.parts, *parts])
