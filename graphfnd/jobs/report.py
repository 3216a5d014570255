"""The ranked list: the unchecked stories that are not quiet as CSV, and the top of it, with reasons, as HTML."""

import time
from pathlib import Path

import polars as pl

from graphfnd import pages
from graphfnd.detect.models import SavedModel
from graphfnd.files import write_text
from graphfnd.settings import Job
from graphfnd.spreadsheet import as_csv
from graphfnd.store import questions, runs
from graphfnd.workspace import Workspace

COLUMNS = ("id", "domain", "p_fake", "caution", "sharers", "headline", "url", "namespace", "model", "run")


def scored_stories(space: Workspace, job: Job, run: runs.Run, model: SavedModel) -> pl.DataFrame:
    """The unchecked ones. A story is `quiet` once nothing has arrived for it in `report_days`. The run counts those."""
    with space.store.reading() as session:
        scored = questions.statuses(session, model.viewpoint).filter("unchecked").drop_nulls("p_fake")
    scored = scored.with_columns(quiet=pl.col("changed_at").fill_null(0) < time.time() - job.report_days * 86_400)
    run.counts["quiet"] = scored.filter("quiet").height
    return scored


def write(space: Workspace, job: Job, run: runs.Run, scored: pl.DataFrame, model: SavedModel) -> Path:
    with space.store.reading() as session:
        listed = questions.described(session, scored.filter(~pl.col("quiet")))
    folder, shown = space.folder / (job.reports or ""), listed.head(job.top)
    graph = space.graph_around(keys := shown["key"].to_list())
    stories = [
        story | {"why": model.detector.evidence(graph, int(row), space.encoders)}
        for story, row in zip(shown.to_dicts(), graph.rows_of(keys), strict=True)
    ]
    previous = runs.last_finished(space.store, run.name or "") or 0
    html = pages.render(
        "ranking.html", job=job, run=run, at=time.time(), stories=stories, total=listed.height, previous=previous
    )
    for name in (f"{run.name}-{run.key}", f"{run.name}-latest"):
        write_text(folder / f"{name}.csv", as_csv(listed.select(COLUMNS)))
        write_text(folder / f"{name}.html", html)
    return folder / f"{run.name}-latest.html"
