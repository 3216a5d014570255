"""Running the jobs on their cron expressions until told to stop."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import polars as pl
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from graphfnd.errors import GraphfndError, InputError
from graphfnd.jobs import cron
from graphfnd.jobs.running import run_job
from graphfnd.progress import log
from graphfnd.settings import FILE_NAME

if TYPE_CHECKING:
    from graphfnd.project import Project

HEARTBEAT_FILE = "scheduler.alive"

_HEARTBEAT_SECONDS = 20


def schedule(open_project: Callable[[], "Project"], stop: threading.Event) -> None:
    """Each run opens the project afresh, so it sees edited settings and leaves nothing in memory."""
    with open_project() as project:
        triggers = {
            name: cron.trigger(job.cron, job.timezone) for name, job in project.settings.jobs.items() if job.cron
        }
        if not triggers:
            raise InputError(f"No job in {project.folder / FILE_NAME} has a cron expression. docs/jobs.md shows one.")
        with project.store.reading() as session:
            finished = session.read("read/runs").filter(
                pl.col("kind") == "job", pl.col("status").is_in(["ok", "partial"])
            )
        heartbeat = project.folder / HEARTBEAT_FILE

    def run(name: str) -> None:
        if stop.is_set():
            return
        try:
            with open_project() as project:
                result = run_job(project, name)
            log.info(f"{name}: {result.status}, {dict(result.counts)}. {' '.join(result.errors)}")
        except (GraphfndError, OSError) as error:
            log.error(f"{name}: failed. {error}")

    scheduler = BackgroundScheduler(executors={"default": ThreadPoolExecutor(1)}, timezone=UTC)
    now = datetime.now(UTC)
    for name, trigger in triggers.items():
        last = finished.filter(pl.col("name") == name)["started_at"].max()
        first = (
            now if isinstance(last, float) and _missed(trigger, last, now) else trigger.get_next_fire_time(None, now)
        )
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


def _missed(trigger: BaseTrigger, last: float, now: datetime) -> bool:
    due = trigger.get_next_fire_time(None, datetime.fromtimestamp(last, UTC))
    return due is not None and due <= now
