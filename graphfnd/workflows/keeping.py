"""Keeping a project safe and in order: exports, backups, its shared place, and its domains' names."""

import json
import re
from pathlib import Path

import polars as pl

from graphfnd.analysis import export as exports
from graphfnd.claims import claimreview
from graphfnd.detect import editing
from graphfnd.errors import InputError, require_known
from graphfnd.files import replacing, write_text
from graphfnd.place import IMAGES, Place
from graphfnd.progress import log, track
from graphfnd.settings import FILE_NAME
from graphfnd.store import backups, domains, merge, model_list, places, questions, runs, verdicts
from graphfnd.workflows.erasing import scrub_models
from graphfnd.workspace import Workspace

_REPLACE, _FILL = "replace", "fill"
_CLAIM_REVIEW = "claimreview"


def export(space: Workspace, path: Path, format: str, pseudonymise: bool) -> dict[str, int]:
    require_known("export format", format, [*exports.WRITERS, _CLAIM_REVIEW])
    if path.exists() and (path.is_file() or any(path.iterdir()) or format in ("graphml", "pyg", _CLAIM_REVIEW)):
        raise InputError(f"{path} already exists. Name a new one, or remove it.")
    if format == _CLAIM_REVIEW:
        return _export_reviews(space, path, pseudonymise)
    with space.store.reading() as session:
        tables = exports.read(session, pseudonymise)
    with replacing(path.absolute()) as draft:
        exports.WRITERS[format](tables, draft)
    return {name: rows.height for name, rows in tables.items()}


def _export_reviews(space: Workspace, path: Path, pseudonymise: bool) -> dict[str, int]:
    """The verdicts of people that stand, on stories with words."""
    if pseudonymise:
        raise InputError("ClaimReview is for publishing, and names each story's link. Leave out --pseudonymise.")
    with space.viewing() as (session, viewpoint):
        given = verdicts.read(session).filter(task=viewpoint.task)
        standing = verdicts.standing(given, viewpoint.task).select("story", "by", at="since")
        judged = given.join(standing, on=standing.columns)
        stories = questions.stories(session, judged["story"]).select(
            "published_at", story="key", link="url", words=pl.coalesce("title", "text")
        )
    reviews = claimreview.written(
        judged.join(stories, on="story").drop_nulls("words").sort("at", "story"), space.settings.publisher
    )
    write_text(path.absolute(), json.dumps(reviews, ensure_ascii=False, indent=1))
    if lacking := sum("url" not in review or "author" not in review for review in reviews):
        log.warning(f"Note: {lacking:,} lack what search engines need: a verdict's --url, or publisher in {FILE_NAME}.")
    return {"reviews": len(reviews)}


def backup(space: Workspace, path: Path) -> dict[str, int]:
    with space.store.reading() as session:
        if questions.is_empty(session) and (path.exists() or verdicts.read(session).is_empty()):
            raise InputError(f"The project at {space.folder} is empty, so {path} was left alone. Check --project.")
    return backups.write(space.store, space.place, space.folder / FILE_NAME, path)


def restore(space: Workspace, path: Path, replace: bool) -> dict[str, int]:
    """From the moment the old graph goes until the last file is in, the project refuses every command but this one.

    Filling an empty project keeps the verdicts and models that outlived its graph. What was forgotten stays so.
    """
    store = space.store_to_fill
    with backups.opened(path) as opened, store.restoring():
        with store.reading() as session:
            kind, tombstones, is_empty = session.state("restoring"), session.tombstones(), questions.is_empty(session)
        if kind is None and not is_empty:
            if not replace:
                raise InputError("The project is not empty. Restore into another, or add --replace.")
            backup(space, earlier := space.folder / f"replaced-{runs.stamp()}.zip")
            log.info(f"What the project held is kept in {earlier}.")
        kind, place = kind or (_FILL if is_empty else _REPLACE), places.find(store, space.folder)

        with store.refilling(kind) as session:
            session.bar(tombstones)
            outcome = opened.load(session)
            restored, pictures = verdicts.read(session, with_pending=False), set(questions.pictures(session)["image"])
        # Any that the graph lacks come last, where the next session looks for them.
        by_people = restored.filter(pl.col("by").is_not_null())
        is_kept = pl.lit(kind == _FILL) & ~pl.col("key").is_in(by_people["key"].implode())
        store.rewrite_journal(lambda own: pl.concat([by_people, own.filter(is_kept)]))
        wanted = [name for name in opened.files if not name.startswith(IMAGES) or name.partition("/")[2] in pictures]
        if kind == _REPLACE:
            place.remove(*set(place.names()) - set(wanted))
        for name in track(wanted, "Restoring", "files"):
            place.write(name, opened.read(name))
        if opened.settings is not None:  # They could point the project at another server, so they wait to be looked at.
            write_text(space.folder / f"restored-{FILE_NAME}", opened.settings)
        space.models.adopt()
        scrub_models(space, space.models.in_place(), outcome.barred_users, outcome.barred_stories)
        with store.writing() as session:
            backups.finish(session)
    if outcome.barred_stories or outcome.barred_users:  # The posts and the list of models named them until just now.
        store.compact()
    return dict(opened.counts)


def share(space: Workspace, address: str, abandons: bool) -> dict[str, int]:
    if "://" in address and re.search(r"://[^/]*:[^/]*@|\?", address):
        raise InputError("Leave passwords and keys out of the address; fsspec reads them from the environment.")
    new = Place(address if "://" in address else str(Path(address).expanduser().absolute()))
    moved = places.move(space.store, space.folder, new, abandons)
    space.look_again()
    return {"files": moved}


def rename_domain(space: Workspace, old: str, new: str, merges: bool) -> dict[str, int]:
    """The models go first, so that running it again finishes a killed run."""
    if not (new := new.strip()):
        raise InputError("The new name is empty. Give the domain a name.")
    with space.store.reading() as session:
        names = questions.domains(session, old)
        meant, has_models = domains.spelled(session, pl.Series([new]))[new], bool(model_list.names(session))
    if meant in names and meant != old:
        if not merges:
            raise InputError(f"There is already a domain {meant}. Add --merge to join them, which cannot be undone.")
        new = meant
    if new == old:
        return {"stories": 0}
    if has_models:
        for name in space.models.in_place():
            editing.rename_domain(space.place, name, old, new)
        space.models.register(space.models.in_place())
    with space.store.writing() as session:
        moved = domains.rename(session, old, new)
        merge.touch(session)
    return {"stories": moved}
