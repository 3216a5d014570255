"""The Python API: one object with the verbs of the command line. Each file holds a group of verbs.

The verbs import what they need when called, so that `stats` and `ingest` never wait for torch.
"""

import threading
from typing import TYPE_CHECKING

from graphfnd.project.keeping import Keeping
from graphfnd.project.loading import Loading
from graphfnd.project.measuring import Measuring
from graphfnd.project.reviewing import Reviewing

if TYPE_CHECKING:
    from graphfnd.jobs.running import JobReport


class Project(Loading, Measuring, Reviewing, Keeping):
    """A folder with settings, models and, unless `neo4j` names a server, the graph. Made on first write."""

    def run_job(self, name: str) -> "JobReport":
        """Run a job from the settings once. Raises BusyError if it is already running."""
        from graphfnd.jobs.running import run_job

        return run_job(self, name)

    def schedule(self, stop: threading.Event | None = None) -> None:
        """Run the jobs on their cron expressions until `stop` is set."""
        from graphfnd.jobs.scheduler import schedule

        schedule(lambda: Project(self.folder, self.neo4j, self._device, self._ray), stop or threading.Event())
