"""Reading all the files of one ingest, ready to be merged in batches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import polars as pl

from graphfnd.errors import InputError, UnusableFilesError, require_known
from graphfnd.ingest import archives
from graphfnd.ingest.batches import Batcher
from graphfnd.ingest.found import Record
from graphfnd.ingest.images import ImageShelf
from graphfnd.ingest.posts import reader as post_reader
from graphfnd.ingest.posts.registry import TABLES as POST_TABLES
from graphfnd.ingest.readers import factchecks as check_reader
from graphfnd.ingest.readers import fakenewsnet, fakenewsnet_2017, pheme, table, weibo_cascades, weibo_posts
from graphfnd.ingest.readers import sources as source_reader
from graphfnd.ingest.request import Request
from graphfnd.ingest.screening import screened, without_strange_checks
from graphfnd.ingest.source import Folder, Source
from graphfnd.ingest.tables.shapes import ANY_TABLE
from graphfnd.place import Place
from graphfnd.progress import track
from graphfnd.records import STORIES, bare_id
from graphfnd.results import IngestReport
from graphfnd.scratch import pile
from graphfnd.store import factchecks, posts, questions, sources
from graphfnd.store.base import Session, Store
from graphfnd.store.merge import merge, touch
from graphfnd.store.outcome import Outcome

Reader = Callable[[Folder, Source], Iterable[Record]]

# Each reader sees every folder before the next starts, so stories come before what refers to them.
READERS: dict[str, Sequence[Reader]] = {
    "fakenewsnet": (
        fakenewsnet.articles,
        fakenewsnet.id_lists,
        fakenewsnet.trees,
        fakenewsnet.tweets,
        fakenewsnet.profiles,
        fakenewsnet.follows,
        fakenewsnet_2017.release,
    ),
    "pheme": (pheme.threads,),
    "weibo": (
        weibo_posts.jin,
        weibo_posts.weibo21,
        weibo_cascades.ced,
        weibo_cascades.ma,
        weibo_posts.topics,
    ),
    "table": (table.tables, table.after_their_stories),
    "posts": (post_reader.posts,),
    "sources": (source_reader.sources,),
    "factchecks": (check_reader.factchecks,),
}
_SHAPES = {  # what --column can map, other than in tables of stories
    "posts": POST_TABLES.shapes,
    "sources": [source_reader.TABLE],
    "factchecks": [check_reader.TABLE],
}
_OWN_LAYOUTS = ("table",)  # A later load of these corrects; a second copy of a public set only fills gaps.
_FILES_NAMED = 20
TABLES = ("news", "users", "engagements", "follows", "labels")


@dataclass(frozen=True)
class Load:
    request: Request
    source: Source
    batcher: Batcher
    size: int  # in bytes

    def merge(self, session: Session, run: str) -> IngestReport:
        batches, outcome = track(self.batcher.batches(), "Merging", "batches"), Outcome()
        if references := self.batcher.references.get(self.request.layout):
            self._add_references(session, pl.concat(references), outcome)
            return _report(run, outcome, self.source, self.request.dry_run, [self.request.layout])
        if self.batcher.posts:
            posts.add(session, self.batcher.posts, self.batcher.authors, outcome, self.request.dry_run)
        checked = (screened(session, batch, self.source, outcome) for batch in batches)
        merge(session, checked, outcome, self.request.dry_run, corrects=self.request.layout in _OWN_LAYOUTS)
        return _report(run, outcome, self.source, self.request.dry_run, TABLES)

    def _add_references(self, session: Session, rows: pl.DataFrame, outcome: Outcome) -> None:
        if self.request.layout == "factchecks":
            factchecks.add(session, without_strange_checks(session, rows, self.source), outcome, self.request.dry_run)
        elif sources.add(session, rows, outcome, self.request.dry_run):
            touch(session)


@contextmanager
def read(store: Store, place: Callable[[], Place], request: Request) -> Iterator[Load]:
    _check(request)
    with store.reading() as session:  # First, since a wrong address or password should not wait for the files.
        tombstones = session.tombstones()

    def known_stories() -> pl.DataFrame:
        with store.reading() as session:
            return pl.concat([questions.stories(session).select(list(STORIES)), batcher.stories()])

    source = Source(request.options, known_stories)
    steps = [
        (
            request.paths,
            READERS[request.layout],
            request.layout if request.layout in _SHAPES else f"{request.layout} data",
        ),
        (request.posts, (post_reader.exports,), "posts"),
        (request.engagements, (table.engagements,), "engagement table"),
        (request.images, (pheme.pictures,), "pictures for known threads"),
    ]
    with pile() as disk:
        batcher = Batcher(disk, source, ImageShelf(place, source, request.dry_run), request.layout, tombstones)
        for step in steps:
            for record in _records(*step, source, disk.folder, request):
                batcher.add(record)
        if not request.checks_every_file:  # A day's inbox need not hold every kind of file.
            for pattern in sorted(set(request.options.file_labels) - source.matched_patterns):
                raise InputError(
                    f"No table of stories is called {pattern}, or is in a folder so called. Check --file-label."
                )
        yield Load(request, source, batcher, batcher.size)


def _check(request: Request) -> None:
    """Mistakes that are no file's fault."""
    require_known("layout", request.layout, READERS)
    for namespace in (request.options.namespace, request.options.user_namespace):
        if namespace is not None and not re.fullmatch(r"[\w.-]{1,60}", namespace):
            raise InputError(f"The namespace {namespace!r} may hold only letters, digits, dots and dashes.")
    table.check_options(request.options)
    require_known("way to group posts called", request.options.by, ("link", "thread"))
    shapes = _SHAPES.get(request.layout, ANY_TABLE.shapes)
    for name in request.options.columns:
        require_known("column called", name, {name for shape in shapes for name in shape.columns})
    if not request.all_paths:
        raise InputError("Nothing to ingest. Name a file, folder or archive.")
    if missing := {path: f"{path} does not exist. Check the path." for path in request.all_paths if not path.exists()}:
        raise UnusableFilesError(missing)


def _records(
    paths: Sequence[Path], readers: Sequence[Reader], what: str, source: Source, scratch: Path, request: Request
) -> Iterator[Record]:
    unusable: dict[Path, str] = {}
    unread, rejected_before = set(paths), len(source.rejections)

    @contextmanager
    def blaming(path: Path) -> Iterator[None]:
        try:
            yield
        except (InputError, PermissionError) as error:
            unusable[path] = source.shown(str(error))
            if not request.checks_every_file:
                raise UnusableFilesError(unusable) from None

    def read_all() -> Iterator[Record]:
        folders = {}
        for path in paths:
            with blaming(path):
                folders[path] = list(source.folders(_unpacked(path, source, scratch)))
        for reader, path in product(readers, folders):
            source.turn = request.turns.get(path, 0)
            with blaming(path):
                for record in (record for folder in folders[path] for record in reader(folder, source)):
                    unread.discard(path)
                    yield record

    yield from track(read_all(), f"Reading {what}", "parts")
    failures = source.rejections[rejected_before:]
    for path in sorted(unread - set(unusable)):
        shown = source.shown(str(_absolute(path)))
        if not (own := next((failure for failure in failures if failure.place.startswith(shown)), None)):
            skipped = (
                f"{file.name} was skipped: {why}."
                for file, why in source.skipped.items()
                if source.shown(str(file)).startswith(shown)
            )
            unusable[path] = f"Found no {what} in {path}. " + next(
                skipped, "`graphfnd ingest --help` lists the layouts."
            )
        elif request.checks_every_file or len(unread) == len(paths):
            unusable[path] = f"Nothing in {path} could be loaded. {own.place}: {own.reason}."
    if unusable:
        raise UnusableFilesError(unusable)


def _absolute(path: Path) -> Path:
    return path.resolve() if path.name in ("", "..") or ".." in path.parts else path.absolute()


def _unpacked(path: Path, source: Source, scratch: Path) -> Path:
    if not archives.is_archive(path):
        return _absolute(path)
    # Readers take labels and domains from folder names, and the archive's own name may be one.
    folder = scratch / str(len(source.archives)) / path.name.partition(".")[0]
    source.archives[folder] = _absolute(path)
    archives.unpack(path, folder, source.reject)
    return folder


def _report(run: str, outcome: Outcome, source: Source, dry_run: bool, tables: Sequence[str]) -> IngestReport:
    counts = {
        name: {
            "added": outcome.added[name],
            "updated": outcome.updated[name],
            "skipped": outcome.skipped[name],
        }
        for name in tables
    }
    conflicts = [
        {"id": bare_id(conflict.story), "field": conflict.field, "outcome": conflict.outcome}
        for conflict in sorted(set(outcome.conflicts), key=lambda conflict: (conflict.field != "label", conflict.story))
    ]
    corrections = [
        {"id": bare_id(story), "field": field, "old": old, "new": new}
        for story, field, old, new in sorted(outcome.corrections)
    ]
    if skipped := list(source.skipped):
        named = ", ".join(str(path) for path in skipped[:_FILES_NAMED]) + ", ..." * (len(skipped) > _FILES_NAMED)
        source.note(f"Skipped {len(skipped):,} files that hold no table: {named}.")
    if unknown := {key: count for key, count in source.unknown_stories.items() if key not in outcome.barred_stories}:
        source.note(
            f"{sum(unknown.values()):,} engagements name {len(unknown):,} stories that are not known yet, such as "
            f"{bare_id(min(unknown))[:60]!r}. Those stay empty until their table is loaded."
        )
    if outcome.barred_users or outcome.barred_stories:
        source.note(
            f"Left out as forgotten: {len(outcome.barred_users):,} accounts, {len(outcome.barred_stories):,} stories."
        )
    return IngestReport(run, counts, conflicts, source.rejections, source.notes, dry_run, corrections=corrections)
