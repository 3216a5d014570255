"""Each piece of work that the command line, jobs and the desk ask for, written once.

A module is imported on first use, so that `stats` and `label` never wait for the detectors.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphfnd.workflows import (
        admitting,
        asking,
        claiming,
        erasing,
        explaining,
        keeping,
        labelling,
        leftovers,
        loading,
        matching,
        measuring,
        ranking,
        reviewing,
        scoring,
        selecting,
        training,
        triaging,
    )

__all__ = [
    "admitting",
    "asking",
    "claiming",
    "erasing",
    "explaining",
    "keeping",
    "labelling",
    "leftovers",
    "loading",
    "matching",
    "measuring",
    "ranking",
    "reviewing",
    "scoring",
    "selecting",
    "training",
    "triaging",
]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return importlib.import_module(f"{__name__}.{name}")
