"""A saved model's model.json: how it was made and how it did."""

import json
from pathlib import Path
from typing import Any

import msgspec

from graphfnd.errors import ModelError
from graphfnd.records import DEFAULT_TASK

FORMAT_VERSION = 2


class Recipe(msgspec.Struct, frozen=True):
    """All that `train` was told. Retraining follows it."""

    detector: str
    settings: dict[str, Any]  # every one, with the preset and the defaults filled in
    task: str = DEFAULT_TASK
    seed: int = 0
    target: str | None = None
    holdout: float = 0.0
    source: str | None = None
    pool: str | None = None
    params: dict[str, Any] = {}
    as_of: str | None = None


class Card(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    recipe: Recipe
    trained_at: float  # when it read its labels
    labels: dict[str, int]  # how many it was trained on, by domain
    figures: list[dict[str, str | int | float | None]]
    notes: list[str]
    held_out: list[str]


def read(path: Path) -> Card:
    content = json.loads(path.read_bytes())
    check_version(content["version"], path)
    if content["version"] == 1:
        content["recipe"] = content | {"holdout": _holdout_of_format_1(content)}
    return msgspec.convert(content, Card)


def check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise ModelError(f"{path} was saved by a newer graphfnd (format {version}). Upgrade graphfnd.")


def _holdout_of_format_1(content: dict[str, Any]) -> float:
    """It did not keep the share. A job held back stories too, but never more than there were verdicts."""
    held_out = len(content["held_out"])
    return round(held_out / (held_out + sum(content["labels"].values())), 2) if held_out > content["verdicts"] else 0
