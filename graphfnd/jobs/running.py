"""One run of a job. Each step works from what the graph holds, so the run after a crash finishes the work."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphfnd.detect.models import SavedModel
from graphfnd.errors import GraphfndError, ModelError, first_line, require_known
from graphfnd.jobs import inbox, report, retraining, webhook
from graphfnd.settings import FILE_NAME, Job
from graphfnd.store import runs

if TYPE_CHECKING:
    from graphfnd.project import Project


@dataclass
class JobReport:
    run: str
    counts: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)  # what went wrong without stopping the run
    model: str | None = None
    retraining: str | None = None
    report: Path | None = None

    @property
    def status(self) -> str:
        return "partial" if self.errors else "ok"

    def details(self) -> dict[str, Any]:
        return {**self.counts, "errors": self.errors, "retraining": self.retraining}


def run_job(project: "Project", name: str) -> JobReport:
    require_known(f"job in {project.folder / FILE_NAME} called", name, project.settings.jobs)
    with project.store.exclusive(f"job-{name}"):
        run = runs.Run("job", name)
        result = JobReport(run.key)
        with project.store.writing() as session:
            session.write("write/runs-crashed", name=name)
            run.save(session, {}, "running", project.saved_models.current_name())
        status = "failed"
        try:
            _steps(project, name, project.settings.jobs[name], result)
            status = result.status
        except Exception as error:
            result.errors.append(str(error) if isinstance(error, GraphfndError) else first_line(error))
            raise
        finally:
            with project.store.writing() as session:
                run.end(session, result.details(), status)
    return result


def _steps(project: "Project", name: str, job: Job, result: JobReport) -> None:
    if job.inbox:
        inbox.empty_inbox(project, job, result.run, result.counts, result.errors)
    if job.retrain_after and project.saved_models.current_name():
        try:
            result.retraining = retraining.retrain(project, job.retrain_after)
        except ModelError as error:
            result.errors.append(f"Retraining failed: {error}")
    model = project.saved_models.get()
    result.model = model.name
    result.counts["scored"] = _score_stale(project, model, result.run)
    ranked = report.ranked_stories(project, job.report_days)
    if job.reports:
        result.report = report.write_report(
            project, project.folder / job.reports, name, result.run, ranked, job.top, model
        )
    if job.webhook:
        webhook.alert(project.store, name, job.webhook, ranked, result.counts, result.errors)


def _score_stale(project: "Project", model: SavedModel, run: str) -> int:
    """The stories that are new, have changed, or were last scored by another model."""
    with project.store.reading() as session:
        by_this_model = session.read("read/runs").filter(pl.col("model") == model.name)["key"]
    is_fresh = (pl.col("scored_on") == pl.col("engagements")) & pl.col("scored_by").is_in(by_this_model.implode())
    keys = project.unchecked(model).filter(~is_fresh.fill_null(False))["key"].to_list()
    if keys:
        scores = project.score_in(project.graph_around(keys), keys, model)
        with project.store.writing() as session:
            session.write("write/run-model", key=run, model=model.name)
            runs.add_scores(session, scores.with_columns(run=pl.lit(run)))
    return len(keys)
