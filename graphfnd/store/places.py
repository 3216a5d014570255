"""Which place holds a project's models and pictures. A graph that machines share records it for them all."""

import json
import socket
import uuid
from pathlib import Path

from graphfnd.errors import InputError, StoreError
from graphfnd.place import Place
from graphfnd.store import model_list
from graphfnd.store.base import Session, Store

# It tells the place from another machine's folder with the same path.
_TAG = "place.id"


def find(store: Store, folder: Path) -> Place:
    """A shared graph that has no place yet takes this folder."""
    own = Place(str(folder))
    if not store.is_shared:
        return own
    with store.reading() as session:
        recorded = session.state("place")
    if recorded is None:
        with store.writing() as session:
            recorded = claim(session, folder)
    address, host, tag = (json.loads(recorded)[name] for name in ("address", "host", "tag"))
    cause = ""
    for place in (Place(address), own):  # The folder may have moved, or be mounted elsewhere here.
        try:
            if _tag(place) == tag:
                if place != own and not any((folder / name).exists() for name in (_TAG, "graph.lbug")):
                    own.move_to(place)  # What this folder held before it joined the team.
                return place
        except StoreError as error:
            cause = cause or f" ({error})"
    fix = (
        "Check this machine's credentials for it."
        if "://" in address
        else f"Share that folder of {host} under the same path, or run `graphfnd share ADDRESS` there."
    )
    raise StoreError(f"The project's models and pictures are in {address}, which cannot be reached here{cause}. {fix}")


def claim(session: Session, folder: Path) -> str:
    """The graph's record of its place, which becomes this folder if there is none."""
    return session.state("place") or _record(session, Place(str(folder)))


def move(store: Store, folder: Path, new: Place, abandons: bool) -> int:
    """Copy, record, and only then remove, so that a crash loses nothing. Returns how many files moved.

    `new` may be the same place under another address. With `abandons`, an old one that cannot be reached is given up.
    """
    if not store.is_shared:
        raise InputError("An embedded graph is for one machine. Restore a backup into Neo4j first.")
    with store.reading() as session:
        own_tag = json.loads(session.state("place") or "{}").get("tag")
    if (tag := _tag(new)) not in (None, own_tag):
        raise InputError(f"{new.address} already holds another project's files. Name an empty place.")
    try:
        old = None if tag else find(store, folder)
    except StoreError:
        if not abandons:
            raise
        old = None
    with store.writing() as session:
        names = old.copy_to(new) if old else []
        if not (old or tag):
            model_list.drop(session, model_list.names(session))
        _record(session, new)
    if old:
        old.move_to(new)  # With whatever was saved meanwhile.
        old.remove(_TAG)
    return len(names)


def _tag(place: Place) -> str | None:
    return place.read(_TAG).decode() if place.has(_TAG) else None


def _record(session: Session, place: Place) -> str:
    if (tag := _tag(place)) is None:
        place.write(_TAG, (tag := uuid.uuid4().hex).encode())
    recorded = json.dumps({"address": place.address, "host": socket.gethostname(), "tag": tag})
    session.write("write/place", place=recorded)
    return recorded
