"""Find likely misinformation from what a story says and from who spreads it."""

import pkgutil
from typing import TYPE_CHECKING, Any

from graphfnd.errors import GraphfndError

if TYPE_CHECKING:
    from graphfnd.detect.base import Detector
    from graphfnd.gnn.loader import story_loader
    from graphfnd.graph import Graph
    from graphfnd.project import Project

__all__ = ["Detector", "Graph", "GraphfndError", "Project", "story_loader"]

# Imported on first use, so that `graphfnd --help` loads no data library.
_MODULES = {"Detector": "detect.base", "Graph": "graph", "Project": "project", "story_loader": "gnn.loader"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'graphfnd' has no attribute {name!r}")
    return pkgutil.resolve_name(f"graphfnd.{_MODULES[name]}:{name}")
