"""Retraining and scoring in the background, one at a time."""

import threading
from collections.abc import Callable
from typing import Literal, TypedDict

from graphfnd import progress
from graphfnd.errors import GraphfndError
from graphfnd.project import Project


class Status(TypedDict):
    state: Literal["idle", "running", "done", "failed"]
    message: str


class Background:
    """Starting does nothing while earlier work is running."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._running = threading.Lock()
        self.status = Status(state="idle", message="")

    def retrain(self) -> None:
        def work() -> str:
            report = self._project.retrain()
            self._report("Scoring with the new model")
            self._project.detect()
            return " ".join([f"Retrained. The current model is {report.model}.", *report.notes])

        self._start(work)

    def score(self) -> None:
        self._start(lambda: f"Scored {len(self._project.detect()):,} stories.")

    def _start(self, work: Callable[[], str]) -> None:
        if self._running.acquire(blocking=False):
            self._report("Reading the graph")
            threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[], str]) -> None:
        try:
            with progress.reported_to(self._report):
                self.status = Status(state="done", message=work())
        except Exception as error:
            expected = isinstance(error, GraphfndError)
            self.status = Status(state="failed", message=str(error) if expected else "It failed; see the desk's log.")
            if not expected:
                raise
        finally:
            self._running.release()

    def _report(self, message: str) -> None:
        self.status = Status(state="running", message=message)
