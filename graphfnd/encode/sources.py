"""Where a text encoder's files are, and exactly which they are.

An encoder is written NAME[@REVISION][#POOLING][:LAYERS]. NAME is a folder or a name on the Hugging Face hub.
A folder's revision is a digest of its files.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import xxhash

from graphfnd.encode import hub
from graphfnd.errors import ModelError

DEFAULT_TEXT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# As sentence-transformers calls them, in its present config and in its older one.
_POOLINGS = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
    "lasttoken": "last",
}
_SUFFIXES = (".safetensors", ".json", ".txt", ".model", ".codes", ".spm")  # of the files that make an encoder


@dataclass(frozen=True)
class Source:
    name: str
    revision: str | None = None
    pooling: str | None = None
    layers: int | None = None  # how many of its first layers are used

    @classmethod
    def parse(cls, written: str) -> Self:
        cut = None if Path(written).is_dir() else re.fullmatch(r"(.+):([1-9]\d{0,2})", written)
        written, layers = (cut[1], int(cut[2])) if cut else (written, None)
        name, _, pooling = written.rpartition("#")
        if pooling not in _POOLINGS.values() or not name:
            name, pooling = written, ""
        found = None if Path(name).is_dir() else re.fullmatch(r"(.+)@([\w.-]+)", name)
        return cls(found[1] if found else name, found[2] if found else None, pooling or None, layers)

    def __str__(self) -> str:
        parts = zip("@#:", (self.revision, self.pooling, self.layers), strict=True)
        return self.name + "".join(f"{mark}{part}" for mark, part in parts if part)

    def found_under(self, folders: Iterable[Path]) -> Self:
        """A relative folder made absolute; or one that has moved with its project, known again by its revision."""
        path = Path(self.name).expanduser()
        if path.is_absolute() and path.is_dir():
            return replace(self, name=str(path))
        has_moved = path.is_absolute() and self.revision
        tails = [Path(*path.parts[start:]) for start in range(1, len(path.parts))] if has_moved else [path]
        places = (folder / tail for folder in folders for tail in tails if (folder / tail / "config.json").is_file())
        return next((replace(self, name=str(place.resolve())) for place in places), self)


def locate(written: str, may_download: bool = True) -> tuple[Path, Source]:
    """The encoder's files, and its source with nothing left open."""
    source = Source.parse(written)
    if (folder := Path(source.name).expanduser()).is_dir():
        _require_files(folder, source.name)
        name, revision = str(folder.resolve()), _digest(folder)
        if source.revision not in (None, revision):
            raise ModelError(
                f"The encoder in {name} has changed since the model was trained. Put its files back, "
                "or make a new model with `graphfnd train`."
            )
    elif not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", source.name):
        raise ModelError(f"There is no encoder folder {source.name}. Put it there, or train with another --encoder.")
    else:
        needs_pooling = not source.pooling and source.name != DEFAULT_TEXT_MODEL
        folder = hub.snapshot(source.name, source.revision, needs_pooling, may_download)
        _require_files(folder, source.name)
        name, revision = source.name, folder.name
    return folder, Source(name, revision, source.pooling or _own_pooling(folder, source.name), source.layers)


def unusable(name: str, reason: str, fix: str = "Give --encoder another name or folder.") -> ModelError:
    return ModelError(f"Cannot use the text encoder {name}: {reason}. {fix}")


def _require_files(folder: Path, name: str) -> None:
    if lacking := hub.lacking([file.name for file in folder.iterdir()]):
        raise unusable(name, f"it has no {lacking}")


def _own_pooling(folder: Path, name: str) -> str:
    """The one that sentence-transformers saved with the model, or else the mean."""
    if not (folder / "modules.json").exists():
        return "mean"
    fix = f"To use its transformer alone, write --encoder '{name}#mean'."
    try:
        listed = json.loads((folder / "modules.json").read_bytes())
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in listed}
        if others := modules.keys() - {"Transformer", "Pooling", "Normalize"}:
            raise unusable(name, f"its {min(others)} layer is not supported", fix)
        config = json.loads((folder / modules["Pooling"] / "config.json").read_bytes())
        mode = config.get("pooling_mode") or "+".join(
            key.removeprefix("pooling_mode_") for key, on in config.items() if on and key.startswith("pooling_mode_")
        )
        return _POOLINGS[mode]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise unusable(name, "its pooling is not one of mean, cls, max and last", fix) from None


def _digest(folder: Path) -> str:
    files = sorted(file for file in folder.iterdir() if file.suffix in _SUFFIXES and not file.name.startswith("."))
    return _digest_of(tuple((file, (status := file.stat()).st_size, status.st_ctime_ns) for file in files))


@lru_cache
def _digest_of(files: tuple[tuple[Path, int, int], ...]) -> str:
    """The sizes and times only say when to read the files again."""
    digest = xxhash.xxh3_128()
    for file, *_ in files:
        with file.open("rb") as content:
            while block := content.read(1 << 24):
                digest.update(block)
    return digest.hexdigest()
