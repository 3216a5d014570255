"""The ranked list: every recently scored, unchecked story as CSV, and the top of it, with reasons, as HTML."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from graphfnd import pages
from graphfnd.detect.models import SavedModel
from graphfnd.files import write_text
from graphfnd.records import headline, key_parts
from graphfnd.spreadsheet import as_csv

if TYPE_CHECKING:
    from graphfnd.project import Project


def ranked_stories(project: "Project", days: float) -> pl.DataFrame:
    """A story is scored when it is new or spreading, so one not scored for `days` has gone quiet."""
    with project.store.reading() as session:
        recent = session.read("read/runs").filter(pl.col("started_at") >= time.time() - days * 86_400)
        scored = session.read("read/score-status").filter(pl.col("label").is_null())
        scored = scored.join(recent.select("model", scored_by="key"), on="scored_by")
        stories = session.read_each("read/stories-of", scored["key"]).select(
            "key", "url", "sharers", headline=headline()
        )
    namespace, id = key_parts()
    ranked = scored.join(stories, on="key").sort("p_fake", "sharers", "headline", descending=True)
    return ranked.select(
        id, "domain", "p_fake", "caution", "sharers", "headline", "url", namespace, "model", run="scored_by"
    )


def write_report(
    project: "Project", folder: Path, job: str, run: str, ranked: pl.DataFrame, top: int, model: SavedModel
) -> Path:
    shown = ranked.head(top).to_dicts()
    keys = [f"{story['namespace']}:{story['id']}" for story in shown]
    graph = project.graph_around(keys)
    for story, row in zip(shown, graph.rows_of(keys), strict=True):
        story["why"] = model.detector.evidence(graph, int(row), project.encoders)
    html = pages.render(
        "ranking.html", job=job, run=run, model=model.name, at=time.time(), stories=shown, total=ranked.height
    )
    for name in (f"{job}-{run}", f"{job}-latest"):
        write_text(folder / f"{name}.csv", as_csv(ranked))
        write_text(folder / f"{name}.html", html)
    return folder / f"{job}-latest.html"
