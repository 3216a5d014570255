"""Where a project's models and pictures are: a folder, or any address that fsspec can open."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from graphfnd.errors import StoreError, first_line
from graphfnd.files import replacing
from graphfnd.progress import track

MODELS, IMAGES = "models", "images"


@dataclass(frozen=True)
class Place:
    """Files are named from its root, as in `images/a.jpeg`. A missing one raises FileNotFoundError."""

    address: str

    def read(self, name: str) -> bytes:
        with self._opened() as (files, root):
            return files.cat_file(f"{root}/{_inside(name)}")

    def write(self, name: str, content: bytes) -> None:
        """Whole or not at all, as an object store writes by itself."""
        if self._folder:
            with replacing(self._folder / _inside(name)) as draft:
                draft.write_bytes(content)
            return
        with self._opened() as (files, root):
            files.makedirs(f"{root}/{_inside(name)}".rpartition("/")[0], exist_ok=True)
            files.pipe_file(f"{root}/{_inside(name)}", content)

    def has(self, name: str) -> bool:
        with self._opened() as (files, root):
            return files.exists(f"{root}/{_inside(name)}")

    def names(self, *folders: str, drafts: bool = False) -> list[str]:
        """The files below these folders or, with none, all models and pictures."""
        with self._opened() as (files, root):
            found = [path for folder in folders or (MODELS, IMAGES) for path in files.find(f"{root}/{_inside(folder)}")]
        names = sorted(path.removeprefix(f"{root}/") for path in found)
        return [name for name in names if drafts or "/." not in name]

    def remove(self, *names: str) -> None:
        with self._opened() as (files, root):
            for name in names:
                with suppress(FileNotFoundError):
                    files.rm_file(f"{root}/{_inside(name)}")
                if self._folder and "/" in name:
                    with suppress(OSError):  # It goes once it is empty.
                        (self._folder / name).parent.rmdir()

    def copy_to(self, other: "Place") -> list[str]:
        """The models and pictures that it lacks."""
        present = set(other.names()) if (names := self.names()) else set()
        # A model's card goes last, since it says that the model is whole.
        lacking = sorted(set(names) - present, key=lambda name: name.endswith("model.json"))
        for name in track(lacking, "Copying models and pictures", "files"):
            other.write(name, self.read(name))
        return names

    def move_to(self, other: "Place") -> None:
        self.remove(*self.copy_to(other))

    @property
    def _folder(self) -> Path | None:
        return None if "://" in self.address else Path(self.address)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        import fsspec

        if self._folder:
            yield fsspec.filesystem("file"), self._folder.as_posix()
            return
        try:
            # Another machine may have written since the last listing.
            files, root = fsspec.url_to_fs(self.address, use_listings_cache=False)
            yield files, root.rstrip("/")
        except FileNotFoundError:
            raise
        except Exception as error:  # Each backend has errors of its own.
            raise StoreError(f"{self.address}: {first_line(error)}") from error


def _inside(name: str) -> str:
    """Names come from the graph, and so from any backup that was restored into it."""
    if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
        raise StoreError(f"The graph names the file {name!r}, which lies outside the project. Restore another backup.")
    return name
