"""One ingest: find the files, read them all, merge them in batches and record the run."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.ingest import archives
from graphfnd.ingest.batches import BATCH_KEYS, Batcher
from graphfnd.ingest.found import Record
from graphfnd.ingest.images import ImageShelf
from graphfnd.ingest.readers import fakenewsnet, fakenewsnet_2017, pheme, table, weibo_cascades, weibo_posts
from graphfnd.ingest.source import Folder, Options, Rejection, Source
from graphfnd.progress import track
from graphfnd.records import STORIES, Batch, bare_id
from graphfnd.store.base import Session, Store
from graphfnd.store.merge import Outcome, merge
from graphfnd.store.runs import Run
from graphfnd.store.spool import Spool

Reader = Callable[[Folder, Source], Iterable[Record]]

# Each reader sees every folder before the next starts, so stories come before what refers to them.
READERS: dict[str, Sequence[Reader]] = {
    "fakenewsnet": (
        fakenewsnet.articles,
        fakenewsnet.id_lists,
        fakenewsnet.trees,
        fakenewsnet.tweets,
        fakenewsnet.profiles,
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
    "table": (table.stories,),
}
TABLES = ("news", "users", "engagements", "follows", "labels")


@dataclass(frozen=True)
class IngestReport:
    """`counts` has, for each table, how many rows were added, updated, and skipped as already known."""

    run: str
    counts: dict[str, dict[str, int]]
    conflicts: list[dict[str, str]]
    rejected: list[Rejection]
    notes: list[str]
    dry_run: bool
    rejected_file: Path | None = None


@dataclass(frozen=True)
class Request:
    layout: str
    paths: Sequence[Path]
    options: Options
    engagements: Sequence[Path] = ()
    images: Path | None = None
    dry_run: bool = False

    def steps(self) -> list[tuple[Sequence[Path], Sequence[Reader], str]]:
        require_known("layout", self.layout, READERS)
        for namespace in (self.options.namespace, self.options.user_namespace):
            if namespace is not None and not re.fullmatch(r"[\w.-]{1,60}", namespace):
                raise InputError(f"The namespace {namespace!r} may hold only letters, digits, dots and dashes.")
        steps = [
            (self.paths, READERS[self.layout], f"{self.layout} data"),
            (self.engagements, (table.engagements,), "engagement table"),
            ([self.images] if self.images else [], (pheme.pictures,), "pictures for known threads"),
        ]
        if not any(paths for paths, _, _ in steps):
            raise InputError("Nothing to ingest. Name a file, folder or archive.")
        for path in (path for paths, _, _ in steps for path in paths):
            if not path.exists():
                raise InputError(f"{path} does not exist. Check the path.")
        return steps


def ingest(store: Store, images_folder: Path, request: Request) -> IngestReport:
    steps = request.steps()
    run = Run("ingest", request.layout)
    with store.reading():  # A wrong address or password should not wait for the files to be read.
        pass

    def known_stories() -> pl.DataFrame:
        with store.reading() as session:
            return pl.concat([session.read("read/stories").select(list(STORIES)), batcher.stories()])

    source, outcome = Source(request.options, known_stories), Outcome()
    with Spool(BATCH_KEYS) as spool, tempfile.TemporaryDirectory(prefix="graphfnd-") as scratch:
        batcher = Batcher(spool, source, ImageShelf(images_folder, source, request.dry_run), request.layout)
        try:
            for step in steps:
                for record in _records(*step, source, Path(scratch)):
                    batcher.add(record)
        except InputError as error:
            raise InputError(source.shown(str(error))) from None
        batches = track(batcher.batches(), "Merging", "batches")
        with store.reading() if request.dry_run else store.writing(spool.size) as session:
            checked = (_with_one_spelling(session, _without_strangers(session, batch, source)) for batch in batches)
            merge(session, checked, outcome, request.dry_run)
            report = _report(run, outcome, source, request.dry_run)
            if not request.dry_run:
                run.save(session, _details(request, report), "partial" if report.rejected else "ok")
    return report


def _records(
    paths: Sequence[Path], readers: Sequence[Reader], what: str, source: Source, scratch: Path
) -> Iterator[Record]:
    folders = {path: list(source.folders(_unpacked(path, source, scratch))) for path in paths}
    unread, rejected_before = set(paths), len(source.rejections)
    work = [(reader, path, folder) for reader in readers for path in paths for folder in folders[path]]

    def read() -> Iterator[Record]:
        for reader, path, folder in work:
            for record in reader(folder, source):
                unread.discard(path)
                yield record

    yield from track(read(), f"Reading {what}", "parts")
    for path in sorted(unread):
        failures = source.rejections[rejected_before:]
        if failures and len(unread) == len(paths):
            raise InputError(f"Nothing in {path} could be loaded. {failures[0].place}: {failures[0].reason}.")
        if not any(failure.place.startswith(str(path.absolute())) for failure in failures):
            raise InputError(f"Found no {what} in {path}. `graphfnd ingest --help` lists the layouts.")


def _unpacked(path: Path, source: Source, scratch: Path) -> Path:
    if not archives.is_archive(path):
        return path.resolve() if path.name in ("", "..") or ".." in path.parts else path.absolute()
    # Readers take labels and domains from folder names, and the archive's own name may be one.
    folder = scratch / str(len(source.archives)) / path.name.partition(".")[0]
    source.archives[folder] = path.absolute()
    archives.unpack(path, folder, source.reject)
    return folder


def _without_strangers(session: Session, batch: Batch, source: Source) -> Batch:
    """Leave out a story whose id is taken by an unrelated one, with its labels and engagements."""
    written = batch.stories.filter(pl.col("text").is_not_null())
    stored = session.read_each("read/stories-of", written["key"].unique())
    texts = pl.concat([rows.select("key", "title", "text") for rows in (stored, written)]).drop_nulls("text")
    rivals = texts.unique(["key", "text"], maintain_order=True).filter(pl.col("key").is_duplicated())
    strangers = set()
    for key, titles, versions in rivals.group_by("key").agg("title", "text").sort("key").rows():
        same_title = titles[0] is not None and len(set(titles)) == 1
        if not same_title and not all(_related(versions[0], other) for other in versions[1:]):
            strangers.add(key)
            source.reject(
                f"story {bare_id(key)}",
                "an unrelated story has this id; give it its own id, or load its table with --namespace NAME",
            )
    if not strangers:
        return batch
    known = ~pl.col("story").is_in(strangers)
    return replace(
        batch,
        stories=batch.stories.filter(~pl.col("key").is_in(strangers)),
        engagements=batch.engagements.filter(known),
        verdicts=batch.verdicts.filter(known),
    )


def _with_one_spelling(session: Session, batch: Batch) -> Batch:
    """`Health` and `health` are one domain, spelled as the graph has it or else as most rows do."""
    counted = batch.stories["domain"].drop_nulls().value_counts().sort("count", "domain", descending=True)["domain"]
    names = pl.concat([session.read("read/domains")["name"], counted]).to_frame("name")
    spellings = names.with_columns(kept=pl.first("name").over(pl.col("name").str.normalize("NFKC").str.to_lowercase()))
    return replace(batch, stories=batch.stories.with_columns(pl.col("domain").replace(dict(spellings.rows()))))


def _related(one: str, other: str) -> bool:
    """An edit, an extension or a cut keeps most of the shorter text's five-letter runs."""
    runs = [
        {text[start : start + 5] for start in range(max(1, len(text) - 4))}
        for text in (one.casefold(), other.casefold())
    ]
    return len(runs[0] & runs[1]) >= 0.5 * min(map(len, runs))


def _report(run: Run, outcome: Outcome, source: Source, dry_run: bool) -> IngestReport:
    counts = {
        name: {
            "added": outcome.added[name],
            "updated": outcome.updated[name],
            "skipped": outcome.skipped[name],
        }
        for name in TABLES
    }
    conflicts = [
        {"id": bare_id(conflict.story), "field": conflict.field, "outcome": conflict.outcome}
        for conflict in sorted(set(outcome.conflicts), key=lambda conflict: (conflict.field != "label", conflict.story))
    ]
    return IngestReport(run.key, counts, conflicts, source.rejections, source.notes, dry_run)


def _details(request: Request, report: IngestReport) -> dict[str, Any]:
    paths = [*request.paths, *request.engagements, *filter(None, [request.images])]
    return {
        "source": [str(path.absolute()) for path in paths],
        "counts": report.counts,
        **{table: report.counts[table]["added"] for table in ("news", "engagements")},
        "conflicts": len(report.conflicts),
        "rejected": len(report.rejected),
    }
