"""The Python API: one object with the verbs of the command line. Each file holds a group of verbs.

The verbs import what they need when called, so that `stats` and `ingest` never wait for torch.
"""

from graphfnd.project.labelling import Labelling
from graphfnd.project.loading import Loading
from graphfnd.project.measuring import Measuring


class Project(Loading, Measuring, Labelling):
    """A folder with settings, models and, unless `neo4j` names a server, the graph. Made on first write."""
