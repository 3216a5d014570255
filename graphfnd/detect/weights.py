"""A detector's state in its folder: facts.json and weights.safetensors. Nothing is pickled."""

import json
from typing import Any

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as tensors

from graphfnd.detect import cards
from graphfnd.detect.base import Detector, State
from graphfnd.detect.registry import detector_class
from graphfnd.place import MODELS, Place


def save(place: Place, name: str, card: cards.Card, detector: Detector) -> None:
    write(place, name, detector.state())
    cards.write(place, name, msgspec.to_builtins(card, enc_hook=str))  # Last, since it says that the model is whole.


def load(place: Place, name: str) -> Detector:
    card, state = cards.read(place, name), read(place, name)
    kind = detector_class(card.recipe.detector)
    with cards.blaming(place, name, RuntimeError):
        if card.version == 1 and card.recipe.detector == "fusion":
            _type_columns(state.facts)
        return kind.restore(msgspec.convert(card.recipe.settings, kind.Settings), state)


def write(place: Place, name: str, state: State) -> None:
    arrays = {key: np.ascontiguousarray(array) for key, array in state.arrays.items()}
    place.write(f"{MODELS}/{name}/weights.safetensors", tensors.save(arrays))
    place.write(f"{MODELS}/{name}/facts.json", msgspec.json.encode(state.facts))


def read(place: Place, name: str) -> State:
    with cards.blaming(place, name, SafetensorError):
        facts = json.loads(place.read(f"{MODELS}/{name}/facts.json"))
        return State(facts, tensors.load(place.read(f"{MODELS}/{name}/weights.safetensors")))


def _type_columns(facts: dict[str, Any]) -> None:
    """Format 1 named a score `expert.detail` and a measurement `expert~detail`."""
    for part, field in [(facts["fusion"], "columns"), *((expert, "blocks") for expert in facts["experts"].values())]:
        if field in part:
            part[field] = [(*name.replace("~", ".").partition(".")[::2], "~" not in name) for name in part[field]]
