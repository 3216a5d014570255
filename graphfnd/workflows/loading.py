"""Getting data in: read every file, then merge in batches, and record the run."""

from dataclasses import replace

import polars as pl

from graphfnd.files import write_text
from graphfnd.ingest import pipeline
from graphfnd.ingest.request import Request
from graphfnd.results import IngestReport
from graphfnd.settings import REJECTED
from graphfnd.spreadsheet import as_csv
from graphfnd.store import places, runs
from graphfnd.workspace import Workspace


def ingest(space: Workspace, request: Request) -> IngestReport:
    store = space.store_to_fill
    run = runs.Run("ingest", request.layout, source=[str(path.absolute()) for path in request.all_paths])
    with pipeline.read(store, lambda: space.place, request) as load:
        if request.dry_run:
            with store.reading() as session:
                return load.merge(session, run.key)
        with runs.recorded(store, run), store.writing(load.size) as session:
            report = load.merge(session, run.key)
            if store.is_shared:
                places.claim(session, space.folder)
            run.counts.update(counts_of(report))
            run.end(session, "partial" if report.rejected else "ok")
    if not report.rejected:
        return report
    path = space.folder / REJECTED / f"{report.run}.csv"
    write_text(path, as_csv(pl.DataFrame(report.rejected, schema=["place", "reason"], orient="row")))
    return replace(report, rejected_file=path)


def counts_of(report: IngestReport) -> dict[str, int]:
    """What the history keeps of an ingest."""
    added = {table: report.counts[table]["added"] for table in ("news", "engagements") if table in report.counts}
    return added | {name: len(getattr(report, name)) for name in ("rejected", "conflicts", "corrections")}
