"""What a workflow stands on: the folder, its settings, the store, the models, and the graph in memory."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from graphfnd import settings
from graphfnd.detect.models import Models
from graphfnd.encode.sources import DEFAULT_TEXT_MODEL, Source
from graphfnd.errors import InputError, NotFoundError, StoreError, require_known
from graphfnd.place import MODELS, Place
from graphfnd.records import DEFAULT_TASK, TASKS, Viewpoint, moment
from graphfnd.store import engines, places, verdicts
from graphfnd.store.base import Session, Store

if TYPE_CHECKING:
    from graphfnd.encode.encoders import Encoders
    from graphfnd.graph import Graph


class Workspace:
    def __init__(self, folder: Path, neo4j: str | None, device: str, ray: str | None) -> None:
        if folder.is_file():
            raise InputError(f"{folder} is a file. A project is a folder; name another with --project.")
        if ray and device.startswith("cuda:"):
            raise InputError("Ray gives each task a GPU of its own choosing. Use --device cuda.")
        self.folder, self.neo4j, self.device, self.ray = folder, neo4j, device, ray
        self.keep_in_memory = False  # True suits a server: one whole read then answers many small questions
        self._in_memory: tuple[float, Graph] | None = None
        self._reading_whole = threading.Lock()

    def reopened(self) -> "Workspace":
        """With the settings as they are now, and nothing in memory."""
        return Workspace(self.folder, self.neo4j, self.device, self.ray)

    @cached_property
    def settings(self) -> settings.Settings:
        loaded = settings.load(self.folder)
        if not loaded.encoder:
            return loaded
        return msgspec.structs.replace(loaded, encoder=str(Source.parse(loaded.encoder).found_under([self.folder])))

    @cached_property
    def store_to_fill(self) -> Store:
        """For the workflows that may make the project."""
        return engines.choose(self.folder, self.neo4j or self.settings.neo4j, self.settings.graph_memory_gb)

    @contextmanager
    def store_of_history(self) -> Iterator[Store]:
        """A job that fails on the settings is still recorded, and can be seen, if the project's engine is known."""
        try:
            self.settings  # noqa: B018 (reading them is the check)
        except InputError:
            if not engines.is_known(self.folder):
                raise
            opened: AbstractContextManager[Store] = closing(engines.choose(self.folder, self.neo4j))
        else:
            opened = nullcontext(self.store)
        with opened as store:
            yield store

    @cached_property
    def store(self) -> Store:
        if not self.store_to_fill.exists():
            if (self.folder / MODELS).exists():
                raise StoreError(
                    f"{self.folder} holds models but no graph. If that is in Neo4j, check GRAPHFND_NEO4J_URI; "
                    "if it is lost, restore a backup or ingest again."
                )
            if not (self.folder / settings.FILE_NAME).exists():
                raise NotFoundError(
                    f"There is no project at {self.folder}. Check --project, or make one with `ingest`."
                )
        return self.store_to_fill

    @cached_property
    def place(self) -> Place:
        """Where the models and pictures are."""
        return places.find(self.store_to_fill, self.folder)

    @cached_property
    def models(self) -> Models:
        return Models(self.store, lambda: self.place, self.folder)

    @contextmanager
    def viewing(self) -> Iterator[tuple[Session, Viewpoint]]:
        """A reading session, and the current model's viewpoint."""
        models = self.models  # Its first use may write, so it comes before the session.
        with self.store.reading() as session:
            yield session, model.viewpoint if (model := models.current(session)) else Viewpoint()

    def look_again(self) -> None:
        """After the place has moved."""
        for name in ("place", "encoders"):
            vars(self).pop(name, None)

    @property
    def encoder(self) -> str:
        """The one that compares stories with each other and with fact-checks."""
        return self.settings.encoder or DEFAULT_TEXT_MODEL

    @cached_property
    def encoders(self) -> "Encoders":
        from graphfnd.encode.encoders import Encoders

        return Encoders(self.place, self.device, self.ray)

    def graph(self, task: str = DEFAULT_TASK, as_of: str | None = None) -> "Graph":
        """The whole graph, labelled, as it stands now or stood at `as_of`."""
        require_known("task", task, TASKS)
        graph = self._whole()
        with self.store.reading() as session:
            given = verdicts.read(session)
        if as_of is None:
            return graph.labelled_by(verdicts.standing(given, task)).as_of(time.time())
        graph = graph.labelled_by(verdicts.standing(given, task, then := moment(as_of)))
        return graph.labelled_only(graph.begun_by(then)).as_of(then)

    def graph_around(self, keys: Sequence[str]) -> "Graph":
        """Enough of the graph to score these stories, without labels."""
        from graphfnd.store import graphs

        with self.store.reading() as session:
            if (graph := self._kept(session.revision(), keys)) is not None:
                return graph.as_of(time.time())
            graph = graphs.neighbourhood(session, keys) if graphs.is_few(session, keys) else None
        if graph is not None and self.keep_in_memory and not self._reading_whole.locked():
            threading.Thread(target=self._whole, daemon=True).start()
        return (self._whole(keys) if graph is None else graph).as_of(time.time())

    def close(self) -> None:
        if "store_to_fill" in vars(self):
            self.store_to_fill.close()

    def _whole(self, keys: Sequence[str] = ()) -> "Graph":
        from graphfnd.store import graphs

        with self._reading_whole, self.store.reading() as session:
            if (graph := self._kept(revision := session.revision(), keys)) is None:
                self._in_memory = None  # Free the old one first.
                self._in_memory = revision, (graph := graphs.whole_graph(session))
        return graph

    def _kept(self, revision: float, keys: Sequence[str]) -> "Graph | None":
        """On a server, an unfinished ingest adds stories before the revision moves."""
        kept = self._in_memory
        return kept[1] if kept and kept[0] == revision and (kept[1].rows_of(keys) >= 0).all() else None
