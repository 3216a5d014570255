"""The files that jobs and ingests leave in a project's folder: erasing from them, and pruning them."""

import hashlib
import html
import re
import time
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from pathlib import Path

import msgspec
from markupsafe import escape

from graphfnd.errors import InputError
from graphfnd.files import write_text
from graphfnd.ingest import scrubbing
from graphfnd.ingest.request import Options
from graphfnd.records import bare_id
from graphfnd.settings import DONE, FAILED, REJECTED, Job, Keep
from graphfnd.store import runs
from graphfnd.store.tombstones import tombstone
from graphfnd.workspace import Workspace

_RUN = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")  # Files without a run's name are the user's own.
_SCRUBBED = ".scrubbed"
_STORY_MENTIONS = (
    re.compile(r'<li>(?:(?!</li>).)*?<p class="meta">([^<]*?) · .*?</li>', re.DOTALL),
    re.compile(r" It resembles ([^<]*?), checked as \w+\."),
)


def scrub_inbox(space: Workspace, job: Job) -> None:
    """Take what has been forgotten, on any machine, out of the files in done/ and failed/."""
    if not job.inbox:
        return
    with space.store.reading() as session:
        tombstones = session.tombstones()
    if not tombstones:
        return
    began, mark = time.time(), space.folder / job.inbox / DONE / _SCRUBBED
    digest = hashlib.sha256("".join(sorted(tombstones)).encode()).hexdigest()
    last_digest, _, last_time = (mark.read_text() if mark.exists() else "").partition(" ")
    since = float(last_time) - 2 if last_digest == digest else 0  # Some file systems round times.
    for path in (*_files(space, job.inbox, DONE), *_files(space, job.inbox, FAILED)):
        if path.stat().st_mtime >= since:
            scrubbing.scrub(path, Options.of(job), lambda what, key: tombstone(what, key) in tombstones, job.layout)
    write_text(mark, f"{digest} {began}")


def scrub_outputs(space: Workspace, id: str, stories: Collection[str], sharers: Collection[str] = ()) -> None:
    """Lists of rejected rows lose those with `id`. Reports lose the stories with these keys, and what they say of the
    sharers by these names."""
    ids = {bare_id(key) for key in stories}
    shared = [rf" {re.escape(escape(name))} has shared \d+ fake and \d+ real stories\." for name in sharers]
    for path in _reports(space):
        if path.suffix == ".html":
            given = path.read_text(encoding="utf-8")
            page = re.sub("|".join(shared), "", given)
            for mention in _STORY_MENTIONS:
                page = mention.sub(lambda found: "" if html.unescape(found[1]) in ids else found[0], page)
            if page != given:
                scrubbing.replace_content(path, page.encode())
        elif ids:
            scrubbing.scrub(path, Options(), lambda what, key: what == "story" and bare_id(key) in ids, "table")
    for path in _files(space, REJECTED):
        scrubbing.drop_mentions(path, lambda word: word == id)


def prune(space: Workspace, days: Mapping[str, float | None], dry_run: bool = False) -> dict[str, int]:
    """Remove what is older than `days`, or else the settings, say. Returns how many of each kind went."""
    try:
        given = {kind: count for kind, count in days.items() if count is not None}
        keep = msgspec.convert(msgspec.to_builtins(space.settings.keep) | given, Keep)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. Give a number of days.") from None
    before = {kind: time.time() - 86_400 * count for kind, count in msgspec.to_builtins(keep).items()}
    inboxes = {job.inbox for job in space.settings.jobs.values() if job.inbox}
    files = {
        "reports": chain(_reports(space), _files(space, REJECTED)),
        "inbox": (path for inbox in inboxes for path in _files(space, inbox, DONE)),
    }
    store, removed = space.store, {}
    for kind in (kind for kind in files if kind in before):
        old = [path for path in files[kind] if _RUN.search(path.name) and path.stat().st_mtime < before[kind]]
        for path in [] if dry_run else old:
            path.unlink()
        removed[kind] = len(old)
    if "models" in before:
        removed["models"] = space.models.prune(before["models"], dry_run)
    if "scores" in before:
        with store.reading() if dry_run else store.writing() as session:
            removed["scores"] = runs.prune_scores(session, before["scores"], dry_run)
    return removed


def _reports(space: Workspace) -> Iterator[Path]:
    """Those of jobs that have since been renamed or removed too."""
    own = re.compile(rf"[\w-]+-(latest|{_RUN.pattern})\.(csv|html)")
    for folder in {job.reports for job in (Job(), *space.settings.jobs.values()) if job.reports}:
        yield from (path for path in (space.folder / folder).glob("*") if own.fullmatch(path.name))


def _files(space: Workspace, *folder: str) -> list[Path]:
    return [path for path in space.folder.joinpath(*folder).rglob("*") if path.is_file() and path.name != _SCRUBBED]
