"""A detector's state in a folder: facts.json and weights.safetensors. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from graphfnd.detect.base import ACCOUNT_WEIGHTS, ACCOUNTS, Detector, State
from graphfnd.detect.cards import Card
from graphfnd.detect.registry import detector_class
from graphfnd.errors import ModelError
from graphfnd.files import replacing
from graphfnd.graph import fingerprints

DAMAGE = (OSError, ValueError, KeyError, RuntimeError, SafetensorError)


def save(folder: Path, detector: Detector) -> None:
    facts, arrays = detector.state()
    (folder / "facts.json").write_bytes(msgspec.json.encode(facts))
    try:
        save_file({key: np.ascontiguousarray(array) for key, array in arrays.items()}, folder / "weights.safetensors")
    except SafetensorError as error:
        raise ModelError(f"Cannot save the model in {folder.parent}: {error}. Free some space.") from None


def load(folder: Path, card: Card) -> Detector:
    kind, facts = detector_class(card.recipe.detector), json.loads((folder / "facts.json").read_bytes())
    if card.version == 1 and card.recipe.detector == "fusion":
        _type_columns(facts)
    state = State(facts, load_file(folder / "weights.safetensors"))
    return kind.restore(msgspec.convert(card.recipe.settings, kind.Settings), state)


def forget(folder: Path, user: str) -> None:
    arrays = load_file(path := folder / "weights.safetensors")
    for prefix in [name.removesuffix(ACCOUNTS) for name in arrays if name.endswith(ACCOUNTS)]:
        if not (others := arrays[prefix + ACCOUNTS] != fingerprints([user])).all():
            arrays |= {prefix + name: arrays[prefix + name][others] for name in (ACCOUNTS, ACCOUNT_WEIGHTS)}
            with replacing(path) as draft:
                save_file(arrays, draft)


def _type_columns(facts: dict[str, Any]) -> None:
    """Format 1 named a score `expert.detail` and a measurement `expert~detail`."""
    for part, field in [(facts["fusion"], "columns"), *((expert, "blocks") for expert in facts["experts"].values())]:
        if field in part:
            part[field] = [(*name.replace("~", ".").partition(".")[::2], "~" not in name) for name in part[field]]
