"""Saved models: a folder each, of JSON and safetensors, and a record of which one is current."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import filelock
import msgspec
import polars as pl

from graphfnd.detect import cards
from graphfnd.detect.cards import FORMAT_VERSION, Card
from graphfnd.errors import ModelError, first_line, require_known
from graphfnd.files import replacing, write_text
from graphfnd.records import Viewpoint

if TYPE_CHECKING:
    from graphfnd.detect.base import Detector


@dataclass(frozen=True)
class SavedModel:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def viewpoint(self) -> Viewpoint:
        return Viewpoint(self.card.recipe.task, self.name, self.card.held_out)

    @cached_property
    def card(self) -> Card:
        try:
            return cards.read(self.folder / "model.json")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._damaged(error) from None

    @cached_property
    def detector(self) -> "Detector":
        from graphfnd.detect import weights  # Recording a verdict needs only the card, and should not wait for this.

        try:
            return weights.load(self.folder, self.card)
        except weights.DAMAGE as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> ModelError:
        return ModelError(
            f"The model in {self.folder} is damaged ({first_line(error)}). Train again, or restore a backup."
        )


class Models:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pointer = folder / "current.json"
        self._last_used: SavedModel | None = None

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob("[!.]*/model.json"))

    def current_name(self) -> str | None:
        return next(reversed(self._history()), None)

    def get(self, name: str | None = None) -> SavedModel:
        """The named model or the current one. The last one used stays loaded."""
        if (name := name or self.current_name()) is None:
            raise ModelError("This project has no model yet. Run `graphfnd train` first.")
        if (model := self._last_used) is None or model.name != name:
            require_known("saved model", name, self.names())
            model = self._last_used = SavedModel(self.folder / name)
        return model

    def viewpoint(self) -> Viewpoint:
        return self.get().viewpoint if self.current_name() else Viewpoint()

    def listing(self) -> pl.DataFrame:
        current = self.current_name()
        rows = [
            {"model": model.name, "current": model.name == current}
            | {"detector": model.card.recipe.detector, "target": model.card.recipe.target}
            | {"labels": sum(model.card.labels.values())}
            | {figure: model.card.figures[0][figure] for figure in ("macro_f1", "auc", "calibration_error")}
            for model in reversed(self.all())
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def all(self) -> list[SavedModel]:
        return [SavedModel(self.folder / name) for name in self.names()]

    def save(self, name: str, card: Card, detector: "Detector") -> SavedModel:
        from graphfnd.detect import weights

        with replacing(self.folder / name) as draft:
            draft.mkdir()
            (draft / "model.json").write_bytes(msgspec.json.format(msgspec.json.encode(card, enc_hook=str)))
            weights.save(draft, detector)
        return self.get(name)

    def forget(self, user: str) -> None:
        from graphfnd.detect import weights

        self._last_used = None
        for name in self.names():
            weights.forget(self.folder / name, user)

    def make_current(self, name: str) -> str:
        require_known("saved model", name, self.names())
        with filelock.FileLock(self.folder / ".lock"):
            self._write_history([*self._history(), name])
        return name

    def roll_back(self) -> str:
        if len(self._history()) < 2:
            raise ModelError("There is no earlier model to go back to. `graphfnd models` lists the saved ones.")
        with filelock.FileLock(self.folder / ".lock"):
            self._write_history(earlier := self._history()[:-1])
        return earlier[-1]

    def _history(self) -> list[str]:
        """The models that have been current, the present one last."""
        if not self._pointer.exists():
            return []
        content = json.loads(self._pointer.read_bytes())
        cards.check_version(content["version"], self._pointer)
        return content["history"]

    def _write_history(self, names: list[str]) -> None:
        write_text(self._pointer, json.dumps({"version": FORMAT_VERSION, "history": names}))
