"""What every verb stands on: the folder, its settings, the store, and the graph in memory."""

import os
import threading
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import polars as pl

from graphfnd import settings
from graphfnd.errors import InputError, require_known
from graphfnd.records import DEFAULT_TASK, TASKS, moment
from graphfnd.store import verdicts
from graphfnd.store.base import Store

if TYPE_CHECKING:
    import pandas as pd

    from graphfnd.detect.models import Models
    from graphfnd.encode.encoders import Encoders
    from graphfnd.graph import Graph

PathLike: TypeAlias = str | os.PathLike[str]

DEFAULT_FOLDER = "graphfnd-project"
# Past this share of the stories, their neighbourhood is most of the graph, and one scan is faster.
_WHOLE_READ_SHARE = 0.05


class ProjectBase:
    def __init__(
        self,
        folder: PathLike | None = None,
        neo4j: str | None = None,
        device: str = "auto",
        ray: str | None = None,
    ) -> None:
        """`folder` and `neo4j` default to GRAPHFND_PROJECT and GRAPHFND_NEO4J_URI."""
        self.folder = Path(folder or os.environ.get("GRAPHFND_PROJECT") or DEFAULT_FOLDER).expanduser().absolute()
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file. A project is a folder; name another with --project.")
        self.images_folder = self.folder / "images"
        self.settings = settings.load(self.folder)
        self.neo4j = neo4j or os.environ.get("GRAPHFND_NEO4J_URI") or self.settings.neo4j
        self._device, self._ray = device, ray
        self.keep_in_memory = False  # True suits a server: one whole read then answers many small questions
        self._in_memory: tuple[str, Graph] | None = None
        self._reading_whole = threading.Lock()

    @cached_property
    def store(self) -> Store:
        if self.neo4j:
            from graphfnd.store.server import ServerStore

            return ServerStore(self.neo4j)
        from graphfnd.store.embedded import EmbeddedStore

        return EmbeddedStore(self.folder)

    @cached_property
    def saved_models(self) -> "Models":
        from graphfnd.detect.models import Models

        return Models(self.folder / "models")

    @cached_property
    def encoders(self) -> "Encoders":
        from graphfnd.encode.encoders import Encoders

        return Encoders(self.images_folder, self._device, self._ray)

    def graph(self, task: str = DEFAULT_TASK, as_of: str | None = None) -> "Graph":
        """The whole graph as it stands now or stood at `as_of`. It is read again only when it has changed."""
        from graphfnd.store.reading import whole_graph

        require_known("task", task, TASKS)
        with self._reading_whole, self.store.reading() as session:
            revision = session.revision()
            if self._in_memory is None or self._in_memory[0] != revision:
                self._in_memory = None  # Free the old one first.
                self._in_memory = revision, whole_graph(session)
            graph, given = self._in_memory[1], verdicts.read(session)
        if as_of is None:
            return graph.labelled_by(verdicts.standing(given, task)).as_of(time.time())
        then = moment(as_of)
        graph = graph.labelled_by(verdicts.standing(given, task, then))
        return graph.labelled_only(graph.begun_by(then)).as_of(then)

    def graph_around(self, keys: Sequence[str]) -> "Graph":
        """Enough of the graph to score these stories, without labels."""
        from graphfnd.store.reading import neighbourhood

        with self.store.reading() as session:
            if (kept := self._in_memory) and kept[0] == session.revision():
                return kept[1].as_of(time.time())
            is_few = len(keys) <= max(1, _WHOLE_READ_SHARE * session.read("read/story-count").item())
            graph = neighbourhood(session, keys).as_of(time.time()) if is_few else None
        if graph is not None and self.keep_in_memory and not self._reading_whole.locked():
            threading.Thread(target=self.graph, daemon=True).start()
        return self.graph() if graph is None else graph

    def domains(self) -> list[str]:
        with self.store.reading() as session:
            return session.read("read/domains")["name"].sort().to_list()

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


def as_paths(paths: PathLike | Sequence[PathLike] | None) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    return [Path(path).expanduser() for path in listed]


def to_pandas(rows: pl.DataFrame) -> "pd.DataFrame":
    """Integer columns with gaps stay integers."""
    import pandas as pd

    gappy = [column.name for column in rows if column.dtype.is_integer() and column.has_nulls()]
    return rows.to_pandas().assign(**{name: pd.array(rows[name].to_list(), dtype="Int64") for name in gappy})
