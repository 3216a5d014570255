"""Find likely misinformation from what a story says and from who spreads it."""

from typing import TYPE_CHECKING, Any

from graphfnd.errors import GraphfndError

if TYPE_CHECKING:
    from graphfnd.project import Project

__all__ = ["GraphfndError", "Project"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `graphfnd --help` loads no data library.
    if name == "Project":
        from graphfnd.project import Project

        return Project
    raise AttributeError(f"module 'graphfnd' has no attribute {name!r}")
