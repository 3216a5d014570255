"""Changing what saved models know of accounts, stories and domains, in whichever format they were saved.

A crash between a model's files leaves it usable, and the edit can be repeated.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from graphfnd.detect import cards, weights
from graphfnd.detect.base import ACCOUNT_WEIGHTS, ACCOUNTS, DOMAINS, STORIES, STORY_ARRAYS
from graphfnd.graph import fingerprints
from graphfnd.place import Place


def forget(place: Place, name: str, users: Collection[str], stories: Collection[str]) -> None:
    facts, arrays = state = weights.read(place, name)
    is_changed = False
    for prefix in [key.removesuffix(ACCOUNTS) for key in arrays if key.endswith(ACCOUNTS)]:
        if (gone := np.isin(arrays[prefix + ACCOUNTS], fingerprints(users))).any():
            arrays.update({prefix + key: arrays[prefix + key][~gone] for key in (ACCOUNTS, ACCOUNT_WEIGHTS)})
            is_changed = True
    for expert, own in facts.get("experts", {}).items():
        # Blanked and not removed, so that the keys and the rows agree whichever file is written first.
        for row in [row for row, key in enumerate(own.get(STORIES, [])) if key in stories]:
            own[STORIES][row], is_changed = "", True
            for key in {f"{expert}:{array}" for array in STORY_ARRAYS} & set(arrays):
                arrays[key][row] = 0
    if is_changed:
        weights.write(place, name, state)
    card = cards.as_saved(place, name)
    if len(held_out := [key for key in card["held_out"] if key not in stories]) < len(card["held_out"]):
        cards.write(place, name, card | {"held_out": held_out})


def rename_domain(place: Place, name: str, old: str, new: str) -> None:
    """A model that knows both domains scores the merged one as it did `new`."""
    card = cards.as_saved(place, name)
    if new not in card["labels"] and old in card["labels"]:
        state = weights.read(place, name)
        state.facts.update(_renamed(state.facts, old, new))
        weights.write(place, name, state)
    renamed = _renamed(card, old, new) | {"figures": card["figures"]}
    if old in (labels := renamed["labels"]):
        labels[new] = labels.get(new, 0) + labels.pop(old)
    cards.write(place, name, renamed)


def _renamed(value: Any, old: str, new: str, names_domains: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(inner, old, new, key in (DOMAINS, "domain", "target")) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, old, new, names_domains) for inner in value]
    return new if names_domains and value == old else value
