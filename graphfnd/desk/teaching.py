"""Handing out the selector's batch one story at a time, and retraining in the background."""

import threading
import time
from dataclasses import dataclass, field

from graphfnd import progress
from graphfnd.errors import GraphfndError
from graphfnd.project import Project
from graphfnd.workflows import selecting
from graphfnd.workspace import Workspace

_BATCH = 20
_LEASE_SECONDS = 600


@dataclass(frozen=True)
class _Lease:
    key: str
    until: float


@dataclass
class Queue:
    """Each reviewer holds one story, which nobody else is given until it is judged, skipped or left too long."""

    space: Workspace
    _batches: dict[tuple[str | None, str], list[str]] = field(default_factory=dict)  # by domain and model
    _leases: dict[str, _Lease] = field(default_factory=dict)
    _skipped: dict[str, set[str]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def next_for(self, reviewer: str, domain: str | None) -> str | None:
        """The key of the story that this reviewer should judge now."""
        with self._lock:
            held = {lease.key for name, lease in self._leases.items() if name != reviewer and lease.until > time.time()}
            barred = held | self._skipped.get(reviewer, set())
            own = [self._leases[reviewer].key] if reviewer in self._leases else []
            place = self._place(domain)
            waiting = set(selecting.worth_asking(self.space, batch := self._batches.get(place, []))["key"])
            batch = [key for key in batch if key in waiting]
            if not set(batch) - barred:
                batch += selecting.select(self.space, domain, selecting.Ask(_BATCH), leave_out=list(barred))[
                    "key"
                ].to_list()
            self._batches[place] = batch
            key = next((key for key in (*own, *batch) if key in batch and key not in barred), None)
            if key is not None:
                self._leases[reviewer] = _Lease(key, time.time() + _LEASE_SECONDS)
            return key

    def skip(self, reviewer: str, key: str) -> None:
        with self._lock:
            self._skipped.setdefault(reviewer, set()).add(key)
            self._leases.pop(reviewer, None)

    def hand_back(self, reviewer: str, domain: str | None, key: str) -> None:
        """After an undo, the story is this reviewer's again."""
        with self._lock:
            self._batches.setdefault(self._place(domain), []).insert(0, key)
            self._leases[reviewer] = _Lease(key, time.time() + _LEASE_SECONDS)

    def _place(self, domain: str | None) -> tuple[str | None, str]:
        return domain, model.name if (model := self.space.models.current()) else ""


class Retraining:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._running = threading.Lock()
        self.status: dict[str, str] = {"state": "idle", "message": ""}

    def start(self) -> None:
        """Does nothing while an earlier one is running."""
        if self._running.acquire(blocking=False):
            self._report("Reading the graph")
            threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        try:
            with progress.reported_to(self._report):
                report = self._project.retrain()
                self._report("Scoring with the new model")
                self._project.detect()
            message = " ".join([f"Retrained. The current model is {report.model}.", *report.notes])
            self.status = {"state": "done", "message": message}
        except Exception as error:
            expected = isinstance(error, GraphfndError)
            self.status = {"state": "failed", "message": str(error) if expected else "Training failed; see the log."}
            if not expected:
                raise
        finally:
            self._running.release()

    def _report(self, message: str) -> None:
        self.status = {"state": "running", "message": message}
