"""Forgetting an account or a story, everywhere that the project keeps it.

The tombstone is laid first and every later step can be repeated, so running it again finishes a killed run.
"""

import shutil
from collections.abc import Collection

import polars as pl

from graphfnd.detect import editing
from graphfnd.errors import InputError, NotFoundError, require_known
from graphfnd.ingest.posts.registry import PLATFORMS
from graphfnd.place import IMAGES, MODELS
from graphfnd.records import OWN_NAMESPACE
from graphfnd.settings import INDEXES
from graphfnd.store import erasing, posts, questions, runs
from graphfnd.store.base import Session
from graphfnd.store.tombstones import barred, tombstone
from graphfnd.workflows import leftovers
from graphfnd.workspace import Workspace

_PLATFORMS = ("weibo", *(platform.namespace for platform in PLATFORMS))


def forget(space: Workspace, user: str | None, story: str | None, namespace: str | None) -> dict[str, int]:
    if (user is None) == (story is None):
        raise InputError("Say what to forget, with either --user ID or --story ID.")
    what, id = ("user", user) if user is not None else ("story", story or "")
    with space.store.reading() as session:
        key, was_known = _resolve(space, session, what, id, namespace)
    place = space.place  # If it cannot be reached, nothing should begin.
    with runs.recorded(space.store, runs.Run("forget", what)):
        with space.store.writing() as session:
            session.bar([tombstone(what, key)])
            # These need what the graph still knows.
            if what == "user":
                names = questions.account(session, key, "")[0]["name"].drop_nulls().to_list()
                leftovers.scrub_outputs(space, id, posts.worded_by(session, key), [id, *names])
            else:
                leftovers.scrub_outputs(space, id, {key})
                own = questions.pictures(session).filter((pl.col("story") == key).all().over("image"))
                place.remove(*(f"{IMAGES}/{name}" for name in own["image"]))
                space.store.rewrite_journal(lambda verdicts: verdicts.filter(pl.col("story") != key))
            erased = (erasing.drop_user if what == "user" else erasing.drop_story)(session, key)
        whole = space.models.in_place()
        place.remove(*(name for name in place.names(MODELS, drafts=True) if _is_unfinished(name, whole)))
        scrub_models(space, whole, *(([key], []) if what == "user" else ([], [key])))
        for job in space.settings.jobs.values():
            leftovers.scrub_inbox(space, job)
        shutil.rmtree(space.folder / INDEXES, ignore_errors=True)  # They hold hashes of the stories' words.
        space.store.compact()
    return {"engagements": erased} | ({} if was_known else {"barred": 1})


def scrub_models(space: Workspace, names: list[str], users: Collection[str], stories: Collection[str]) -> None:
    if users or stories:
        for name in names:
            editing.forget(space.place, name, users, set(stories))
        space.models.register(names)


def _is_unfinished(file: str, whole: list[str]) -> bool:
    """What a killed training left."""
    return "/." in file or (file.count("/") > 1 and file.split("/")[1] not in whole)


def _resolve(space: Workspace, session: Session, what: str, id: str, namespace: str | None) -> tuple[str, bool]:
    """Its key, and whether it is or was here. With a namespace, one that is not here yet can be barred."""
    of_jobs = (job.namespace for job in space.settings.jobs.values() if job.namespace)
    usual = {*questions.namespaces(session, "user"), *questions.namespaces(session, "story"), OWN_NAMESPACE, *of_jobs}
    usual.update(_PLATFORMS if what == "user" else ())
    present = questions.candidates(session, what, [id])["key"].to_list()
    erased = barred(
        what, (f"{name}:{id}" for name in sorted([namespace] if namespace else usual)), session.tombstones()
    )
    if namespace is None:
        if not present and not erased:
            raise NotFoundError(f"There is no {what} {id!r}. To bar one that is not here yet, add --namespace.")
        if present and erased and not set(present) <= set(erased):
            raise InputError(f"The {what} id {id!r} is or was in several namespaces. Add --namespace.")
        return questions.resolve(session, what, id) if present else erased[0], True
    if (key := f"{namespace}:{id}") in (*present, *erased):
        return key, True
    if present:
        elsewhere = ", ".join(found.partition(":")[0] for found in present)
        raise NotFoundError(f"There is no {what} {id!r} in {namespace}; it is in {elsewhere}. Nothing was erased.")
    require_known("namespace", namespace, usual)
    return key, False
