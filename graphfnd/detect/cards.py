"""A saved model's model.json: how it was made and how it did."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from graphfnd.encode.sources import Source, locate
from graphfnd.errors import ModelError, first_line
from graphfnd.place import MODELS, Place
from graphfnd.records import DEFAULT_TASK

FORMAT_VERSION = 3


class Recipe(msgspec.Struct, frozen=True):
    """All that `train` was told. Retraining follows it."""

    detector: str
    settings: dict[str, Any]  # every one, with the preset, the defaults and the encoder's revision filled in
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


def read(place: Place, name: str) -> Card:
    content = as_saved(place, name)
    with blaming(place, name):
        if content["version"] == 1:
            content["recipe"] = content | {"holdout": _holdout_of_format_1(content)}
        return with_encoder_found(msgspec.convert(content, Card), Path(place.address))


def with_encoder_found(card: Card, folder: Path) -> Card:
    """Before format 3 an encoder had no revision, could be a relative folder, and was always pooled by the mean."""
    if "encoder" not in card.recipe.settings:
        return card
    source = Source.parse(card.recipe.settings["encoder"]).found_under([folder, Path()])
    return _with_encoder(card, replace(source, pooling="mean") if card.version < 3 else source)


def pinned(card: Card) -> Card:
    """Naming exactly the encoder that it was just trained with. One that is not at hand was not used."""
    with suppress(KeyError, ModelError):
        return _with_encoder(card, locate(card.recipe.settings["encoder"], may_download=False)[1])
    return card


def as_saved(place: Place, name: str) -> dict[str, Any]:
    with blaming(place, name):
        content = json.loads(place.read(f"{MODELS}/{name}/model.json"))
        if (version := content["version"]) > FORMAT_VERSION:
            raise ModelError(f"The model {name} was saved by a newer graphfnd (format {version}). Upgrade graphfnd.")
        return content


def write(place: Place, name: str, content: dict[str, Any]) -> None:
    place.write(f"{MODELS}/{name}/model.json", msgspec.json.format(msgspec.json.encode(content)))


def as_columns(card: Card) -> tuple[str, str, str]:
    """The recipe, the figures and the rest, as the graph lists them."""
    rest = msgspec.to_builtins(card)
    return json.dumps(rest.pop("recipe")), json.dumps(rest.pop("figures")), json.dumps(rest)


def from_columns(recipe: str, figures: str, rest: str) -> Card:
    return msgspec.convert(json.loads(rest) | {"recipe": json.loads(recipe), "figures": json.loads(figures)}, Card)


@contextmanager
def blaming(place: Place, name: str, other: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, other) as error:
        raise ModelError(
            f"The model in {place.address}/{MODELS}/{name} is damaged ({first_line(error)}). "
            "Train again, or restore a backup."
        ) from None


def _with_encoder(card: Card, source: Source) -> Card:
    settings = card.recipe.settings | {"encoder": str(source)}
    return msgspec.structs.replace(card, recipe=msgspec.structs.replace(card.recipe, settings=settings))


def _holdout_of_format_1(content: dict[str, Any]) -> float:
    """It did not keep the share. A job held back stories too, but never more than there were verdicts."""
    held_out = len(content["held_out"])
    return round(held_out / (held_out + sum(content["labels"].values())), 2) if held_out > content["verdicts"] else 0
