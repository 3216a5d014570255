"""Saved models: a folder each, of JSON and safetensors, and a record of which one is current."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from graphfnd.detect.base import ACCOUNT_WEIGHTS, ACCOUNTS, Detector, State
from graphfnd.detect.registry import detector_class
from graphfnd.errors import ModelError, first_line, require_known
from graphfnd.files import replacing, write_text
from graphfnd.graph import fingerprints

FORMAT_VERSION = 1


class Card(msgspec.Struct, kw_only=True):
    """model.json: how a model was made and how it did."""

    version: int = FORMAT_VERSION
    detector: str
    settings: dict[str, Any]
    task: str
    seed: int
    target: str | None
    trained_at: float
    labels: dict[str, int]  # how many it was trained on, by domain
    verdicts: int  # how many people's verdicts the project had then
    figures: list[dict[str, Any]]
    notes: list[str]
    held_out: list[str]


@dataclass(frozen=True)
class SavedModel:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def card(self) -> Card:
        try:
            content = json.loads((self.folder / "model.json").read_bytes())
            _check_version(content["version"], self.folder)
            return msgspec.convert(content, Card)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._damaged(error) from None

    @cached_property
    def detector(self) -> Detector:
        kind = detector_class(self.card.detector)
        try:
            facts = json.loads((self.folder / "facts.json").read_bytes())
            state = State(facts, load_file(self.folder / "weights.safetensors"))
            return kind.restore(msgspec.convert(self.card.settings, kind.Settings), state)
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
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

    def card(self, name: str) -> Card:
        return SavedModel(self.folder / name).card

    def save(self, name: str, card: Card, detector: Detector) -> SavedModel:
        state = detector.state()
        with replacing(self.folder / name) as draft:
            draft.mkdir()
            (draft / "model.json").write_bytes(msgspec.json.format(msgspec.json.encode(card)))
            (draft / "facts.json").write_bytes(msgspec.json.encode(state.facts))
            try:
                arrays = {key: np.ascontiguousarray(array) for key, array in state.arrays.items()}
                save_file(arrays, draft / "weights.safetensors")
            except SafetensorError as error:
                raise ModelError(f"Cannot save the model in {self.folder}: {error}. Free some space.") from None
        return self.get(name)

    def forget(self, user: str) -> None:
        self._last_used = None
        for path in (self.folder / name / "weights.safetensors" for name in self.names()):
            arrays = load_file(path)
            for prefix in [name.removesuffix(ACCOUNTS) for name in arrays if name.endswith(ACCOUNTS)]:
                if not (others := arrays[prefix + ACCOUNTS] != fingerprints([user])).all():
                    arrays |= {prefix + name: arrays[prefix + name][others] for name in (ACCOUNTS, ACCOUNT_WEIGHTS)}
                    with replacing(path) as draft:
                        save_file(arrays, draft)

    def make_current(self, name: str) -> None:
        require_known("saved model", name, self.names())
        with filelock.FileLock(self.folder / ".lock"):
            self._write_history([*self._history(), name])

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
        _check_version(content["version"], self._pointer)
        return content["history"]

    def _write_history(self, names: list[str]) -> None:
        write_text(self._pointer, json.dumps({"version": FORMAT_VERSION, "history": names}))


def _check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise ModelError(f"{path} was saved by a newer graphfnd (format {version}). Upgrade graphfnd.")
