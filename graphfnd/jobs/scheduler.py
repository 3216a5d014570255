"""Running the jobs on their cron expressions until told to stop."""

import threading
from contextlib import closing
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from graphfnd.errors import GraphfndError, InputError
from graphfnd.ingest.findings import findings
from graphfnd.jobs import cron
from graphfnd.jobs.running import run_job
from graphfnd.progress import log
from graphfnd.settings import FILE_NAME
from graphfnd.store import runs
from graphfnd.workspace import Workspace

HEARTBEAT_FILE = "scheduler.alive"

_HEARTBEAT_SECONDS = 20


def schedule(space: Workspace, stop: threading.Event) -> None:
    """Each run opens the project afresh, so it sees edited settings and leaves nothing in memory."""
    triggers = {name: cron.trigger(job.cron, job.timezone) for name, job in space.settings.jobs.items() if job.cron}
    if not triggers:
        raise InputError(f"No job in {space.folder / FILE_NAME} has a cron expression. docs/jobs.md shows one.")
    heartbeat = space.folder / HEARTBEAT_FILE

    def run(name: str) -> None:
        if stop.is_set():
            return
        try:
            with closing(space.reopened()) as fresh:
                result = run_job(fresh, name)
            log.info(f"{name}: {result.status}, {dict(result.counts)}. {' '.join(result.errors)}")
            for line in filter(None, [*(findings(result.ingest) if result.ingest else []), result.retraining]):
                log.info(f"{name}: {line}")
        except (GraphfndError, OSError) as error:
            log.error(f"{name}: failed. {error}")

    scheduler = BackgroundScheduler(executors={"default": ThreadPoolExecutor(1)}, timezone=UTC)
    now = datetime.now(UTC)
    for name, trigger in triggers.items():
        last = runs.last_finished(space.store, name)
        due = trigger.get_next_fire_time(None, datetime.fromtimestamp(last, UTC) if last else now)
        first = due and max(due, now)  # One that was missed runs at once.
        scheduler.add_job(run, trigger, [name], coalesce=True, misfire_grace_time=None, next_run_time=first)
        log.info(f"{name}: next run {f'at {first:%Y-%m-%d %H:%M %Z}' if first else 'never'}.")
    scheduler.start()
    try:
        heartbeat.touch()
        while not stop.wait(_HEARTBEAT_SECONDS):
            heartbeat.touch()
    finally:
        stop.set()
        scheduler.shutdown(wait=True)
        heartbeat.unlink(missing_ok=True)
