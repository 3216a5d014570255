"""Running the jobs on their cron expressions, one at a time, until told to stop."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from graphfnd.errors import GraphfndError, InputError
from graphfnd.ingest.findings import findings
from graphfnd.ingest.tables.times import zone
from graphfnd.jobs import cron
from graphfnd.jobs.running import run_job
from graphfnd.progress import log
from graphfnd.results import JobReport
from graphfnd.settings import FILE_NAME
from graphfnd.store import runs
from graphfnd.workspace import Workspace

HEARTBEAT_FILE = "scheduler.alive"

_HEARTBEAT_SECONDS = 20


def schedule(space: Workspace, stop: threading.Event) -> None:
    jobs = {name: (job.cron, job.timezone) for name, job in space.settings.jobs.items() if job.cron}
    if not jobs:
        raise InputError(f"No job in {space.folder / FILE_NAME} has a cron expression. docs/jobs.md shows one.")
    due, now = {}, datetime.now(UTC)
    for name, (expression, timezone) in jobs.items():
        last = runs.last_finished(space.store, name)
        planned = cron.next_time(expression, timezone, datetime.fromtimestamp(last, UTC) if last else now)
        due[name] = max(planned, now)  # One that was missed runs at once.
        log.info(f"{name}: next run at {due[name].astimezone(zone(timezone)):%Y-%m-%d %H:%M %Z}.")
    with _beating(space.folder / HEARTBEAT_FILE):
        while not stop.is_set():
            name = min(due, key=due.__getitem__)
            if (seconds := (due[name] - datetime.now(UTC)).total_seconds()) > 0:
                stop.wait(min(seconds, _HEARTBEAT_SECONDS))  # In steps, since the clock may jump meanwhile.
                continue
            run_once(space, name)
            due[name] = cron.next_time(*jobs[name], max(due[name], datetime.now(UTC)))


def run_once(space: Workspace, name: str) -> JobReport | None:
    """It opens the project afresh, so it sees edited settings and leaves nothing in memory."""
    try:
        with closing(space.reopened()) as fresh:
            result = run_job(fresh, name)
        log.info(f"{name}: {result.status}, {dict(result.counts)}. {' '.join(result.errors)}")
        for line in filter(None, [*(findings(result.ingest) if result.ingest else []), result.retraining]):
            log.info(f"{name}: {line}")
        return result
    except Exception as error:  # No run may end the scheduler.
        log.error(f"{name}: failed. {error}", exc_info=not isinstance(error, GraphfndError | OSError))
        return None


@contextmanager
def _beating(file: Path) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(_HEARTBEAT_SECONDS):
            file.touch()

    file.touch()
    (heart := threading.Thread(target=beat)).start()
    try:
        yield
    finally:
        ended.set()
        heart.join()
        file.unlink(missing_ok=True)
