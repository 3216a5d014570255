"""One run of a job. Each step works from what the graph holds, so the run after a crash finishes the work."""

from graphfnd.errors import InputError, ModelError, require_known
from graphfnd.jobs import alerts, inbox, report
from graphfnd.results import JobReport
from graphfnd.settings import FILE_NAME, check_job_name
from graphfnd.store import questions, runs
from graphfnd.workflows import leftovers, scoring, training
from graphfnd.workspace import Workspace


def run_job(space: Workspace, name: str) -> JobReport:
    check_job_name(name)
    with (
        space.store_of_history() as store,
        store.exclusive(f"job-{name}"),
        store.reading_often(),
        runs.recorded(store, runs.Run("job", name)) as run,
    ):
        require_known(f"job in {space.folder / FILE_NAME} called", name, space.settings.jobs)
        job, retraining = space.settings.jobs[name], None
        ingested = inbox.empty(space, job, run) if job.inbox else None
        leftovers.scrub_inbox(space, job)
        if job.retrain_after:
            try:
                retraining = training.retrain_if_better(space, job.retrain_after)
            except (InputError, ModelError) as error:
                run.errors.append(f"Retraining failed: {error}")
        model = space.models.find()
        scoring.score_and_store(space, run, model, ~report.is_quiet(job), questions.IS_DUE)
        scored = report.scored_stories(space, job, run, model)
        if job.webhook or job.notify:
            alerts.send(space.store, job, run, scored)
        written = report.write(space, job, run, scored, model) if job.reports else None
        leftovers.prune(space, {})
    return JobReport(run.key, run.status, run.counts, run.errors, run.model, ingested, retraining, written)
