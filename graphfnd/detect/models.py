"""Saved models. The graph lists them and marks the current one; each has a folder in the project's place."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from graphfnd.detect import cards
from graphfnd.detect.cards import Card
from graphfnd.errors import ModelError, require_known
from graphfnd.place import MODELS, Place
from graphfnd.progress import log
from graphfnd.records import Viewpoint
from graphfnd.store import model_list
from graphfnd.store.base import Session, Store

if TYPE_CHECKING:
    from graphfnd.detect.base import Detector

# A copy of the graph's record, from which the current model is found again if the graph is lost.
_HISTORY = f"{MODELS}/current.json"


@dataclass(frozen=True)
class SavedModel:
    name: str
    card: Card
    edition: str
    place: Callable[[], Place] = field(compare=False)

    @property
    def viewpoint(self) -> Viewpoint:
        return Viewpoint(self.card.recipe.task, self.name, self.card.held_out)

    @cached_property
    def detector(self) -> "Detector":
        from graphfnd.detect import weights  # A verdict needs only the card, and should not wait for this.
        from graphfnd.detect.raw_pictures import WithRawPictures

        detector = weights.load(self.place(), self.name)
        return WithRawPictures(detector) if self.card.version < 3 else detector


class Models:
    def __init__(self, store: Store, place: Callable[[], Place], own_folder: Path) -> None:
        """`place` is asked only when a file is needed, so a machine that cannot reach it can still review."""
        self._store, self._place, self._own_folder = store, place, own_folder
        self._last_used: SavedModel | None = None
        if {path.parent.name for path in own_folder.glob(f"{MODELS}/[!.]*/model.json")} - set(self.names()):
            self.adopt()

    def names(self) -> list[str]:
        with self._store.reading() as session:
            return model_list.names(session)

    def all(self) -> list[SavedModel]:
        with self._store.reading() as session:
            return sorted(self._read(session, model_list.ALL), key=lambda model: model.card.trained_at)

    def current(self, session: Session | None = None) -> SavedModel | None:
        if session is None:
            with self._store.reading() as session:
                return self.current(session)
        return next(iter(self._read(session, model_list.CURRENT)), None)

    def get(self, name: str | None = None) -> SavedModel:
        if (model := self.find(name)) is None:
            raise ModelError("This project has no model yet. Run `graphfnd train` first.")
        return model

    def find(self, name: str | None = None) -> SavedModel | None:
        """The named model, or the current one if any. The last one used stays loaded until its files change."""
        with self._store.reading() as session:
            if name:
                require_known("saved model", name, model_list.names(session))
            if not (found := self._read(session, name or model_list.CURRENT)):
                return None
        if (model := self._last_used) is None or model.edition != found[0].edition:
            model = self._last_used = found[0]
        return model

    def listing(self) -> pl.DataFrame:
        current = self.current()
        rows = [
            {"model": model.name, "current": model == current}
            | {"detector": model.card.recipe.detector, "target": model.card.recipe.target}
            | {"labels": sum(model.card.labels.values())}
            | {figure: model.card.figures[0][figure] for figure in ("macro_f1", "auc", "calibration_error")}
            for model in reversed(self.all())
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def save(self, name: str, card: Card, detector: "Detector") -> None:
        from graphfnd.detect import weights

        weights.save(self._place(), name, cards.pinned(card), detector)
        self.register([name])

    def register(self, names: list[str]) -> None:
        """List these models as their files now are."""
        read = {name: cards.as_columns(cards.read(self._place(), name)) for name in names}
        if read:
            with self._store.writing() as session:
                for name, columns in read.items():
                    model_list.put(session, name, *columns)

    def in_place(self) -> list[str]:
        return [name.split("/")[1] for name in self._place().names(MODELS) if name.endswith("/model.json")]

    def adopt(self) -> None:
        """List the models that only the place knows: those of format 1, of a lost graph, or copied in."""
        for name in sorted(set(self.in_place()) - set(self.names())):
            try:
                self.register([name])
            except ModelError as error:
                log.warning(f"Warning: {error}")
        if self.current() is None and self._place().has(_HISTORY):
            with self._store.writing() as session:
                for name in json.loads(self._place().read(_HISTORY))["history"]:
                    if name in model_list.names(session):
                        model_list.make_current(session, name)

    def make_current(self, name: str | None) -> str:
        """With no name, the one that was current before this one."""
        place = self._place()
        with self._store.writing() as session:
            if name is None and len(history := model_list.history(session)) < 2:
                raise ModelError("There is no earlier model to go back to. `graphfnd models` lists the saved ones.")
            name, dropped = history[-2:] if name is None else (name, "")
            require_known("saved model", name, model_list.names(session))
            model_list.make_current(session, name, dropped)
            place.write(_HISTORY, json.dumps({"version": 1, "history": model_list.history(session)}).encode())
        return name

    def prune(self, before: float, dry_run: bool) -> int:
        """The current model stays, and so does the one that a rollback would return to."""
        with self._store.reading() as session:
            kept = model_list.history(session)[-2:]
        old = [model.name for model in self.all() if model.card.trained_at < before and model.name not in kept]
        if old and not dry_run:
            # The cards go first, so that half a model is never adopted.
            files = self._place().names(*(f"{MODELS}/{name}" for name in old))
            self._place().remove(*sorted(files, key=lambda name: not name.endswith("model.json")))
            with self._store.writing() as session:
                model_list.drop(session, old)
        return len(old)

    def _read(self, session: Session, which: str) -> list[SavedModel]:
        rows = model_list.read(session, which).select("name", "edition", "recipe", "figures", "card").rows()
        return [
            SavedModel(
                name, cards.with_encoder_found(cards.from_columns(*texts), self._own_folder), edition, self._place
            )
            for name, edition, *texts in rows
        ]
