"""The ranked list: the unchecked stories that are not quiet as CSV, and the top claims, with reasons, as HTML."""

import time
from pathlib import Path

import polars as pl

from graphfnd import pages
from graphfnd.detect.models import SavedModel
from graphfnd.files import write_text
from graphfnd.records import CONTEXT, by_claim, sorted_by
from graphfnd.settings import Job
from graphfnd.spreadsheet import as_csv
from graphfnd.store import questions, runs
from graphfnd.workflows.explaining import relabel
from graphfnd.workflows.scoring import viewpoint_of
from graphfnd.workspace import Workspace

COLUMNS = ("id", "domain", "p_fake", "caution", "sharers", "headline", "url", "namespace", "model", "run", *CONTEXT)


def is_quiet(job: Job) -> pl.Expr:
    """Of a status: nothing has arrived for the story in `report_days`."""
    return pl.col("changed_at").fill_null(0) < time.time() - job.report_days * 86_400


def scored_stories(space: Workspace, job: Job, run: runs.Run, model: SavedModel | None) -> pl.DataFrame:
    """The unchecked ones, and whether each is `quiet`. The run counts those."""
    with space.store.reading() as session:
        scored = questions.statuses(session, viewpoint_of(model)).filter("unchecked")
    scored = (scored.drop_nulls("p_fake") if model else scored).with_columns(quiet=is_quiet(job))
    run.counts["quiet"] = scored.filter("quiet").height
    return scored


def write(space: Workspace, job: Job, run: runs.Run, scored: pl.DataFrame, model: SavedModel | None) -> Path:
    with space.store.reading() as session:
        listed = sorted_by(questions.described(session, scored.filter(~pl.col("quiet"))), job.sort)
    waiting, repeats = by_claim(listed.filter(questions.IS_WAITING)), by_claim(listed.filter(questions.IS_REPEAT))
    folder, stories = space.folder / (job.reports or ""), waiting.head(job.top).to_dicts()
    if model and stories:
        graph = space.graph_around(keys := [story["key"] for story in stories])
        reasons = model.detector.evidence(graph, graph.rows_of(keys), space.encoders, ("sharers", "nearest"))
        relabel(space, [why["nearest"] for why in reasons if why["nearest"]])
        stories = [story | {"why": why} for story, why in zip(stories, reasons, strict=True)]
    html = pages.render(
        "ranking.html",
        job=job,
        run=run,
        at=time.time(),
        stories=stories,
        total=waiting.height,
        repeats=sorted_by(repeats, "reach").head(job.top).to_dicts(),
        previous=runs.last_finished(space.store, run.name or "") or 0,
    )
    for name in (f"{run.name}-{run.key}", f"{run.name}-latest"):
        write_text(folder / f"{name}.csv", as_csv(listed.select(COLUMNS)))
        write_text(folder / f"{name}.html", html)
    return folder / f"{run.name}-latest.html"
