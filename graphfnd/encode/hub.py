"""Models from the Hugging Face hub. What is in its cache is used without asking the hub."""

import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import filter as matching
from pathlib import Path

from graphfnd.errors import ModelError, first_line
from graphfnd.progress import log

_NEEDED = {
    "config.json": ["config.json"],
    "safetensors weights (.bin files are pickles, and are not loaded)": ["model*.safetensors"],
    "tokenizer": ["tokenizer*", "vocab*", "*.model"],
}
_WANTED = re.compile(r"[^/]+\.(json|txt|model|codes|spm)|model[^/]*\.safetensors|\d_Pooling/config\.json")
_ANSWER_SECONDS = 5

_found: dict[tuple[str, str | None, bool], Path] = {}


def lacking(files: Collection[str]) -> str | None:
    """What a text encoder needs that is not among these files."""
    return next((what for what, names in _NEEDED.items() if not any(matching(files, name) for name in names)), None)


def snapshot(name: str, revision: str | None, needs_pooling: bool, may_download: bool) -> Path:
    """The folder of a text encoder, named by its commit. It stays the same for as long as the process lasts."""
    if (key := (name, revision, needs_pooling)) not in _found or not _found[key].exists():
        _found[key] = _find(name, revision, needs_pooling, may_download)
    return _found[key]


def file(name: str, filename: str, revision: str) -> Path:
    if cached := _cached(name, filename, revision):
        return cached
    from huggingface_hub import hf_hub_download, model_info

    with _asking(name):
        model_info(name, revision=revision, timeout=_ANSWER_SECONDS)  # A download tries for long before it gives up.
        return Path(hf_hub_download(name, filename, revision=revision))


def _find(name: str, revision: str | None, needs_pooling: bool, may_download: bool) -> Path:
    """Only a branch or tag given as `revision` is always asked for."""
    cached = _cached(name, "config.json", revision)
    folder = cached.parent if cached and not lacking([path.name for path in cached.parent.iterdir()]) else None
    if folder and (not may_download or (revision in (None, folder.name) and _is_whole(name, folder, needs_pooling))):
        return folder
    if not may_download:
        raise ModelError(f"{name} is not in the Hugging Face cache.")
    try:
        return _download(name, revision or (folder.name if folder else None))
    except ModelError as error:
        if folder is None:
            raise
        log.warning(f"Warning: {error} The cached files of {name} are used as they are.")
        return folder


def _cached(name: str, filename: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, filename, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _is_whole(name: str, folder: Path, needs_pooling: bool) -> bool:
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        listed = [entry.path for entry in get_cached_repo_tree(name, revision=folder.name)]
    except errors.CachedRepoTreeNotFoundError:
        # transformers fills the same cache, and leaves out the files that name a model's pooling.
        return not needs_pooling or (folder / "modules.json").exists()
    return all((folder / path).exists() for path in filter(_WANTED.fullmatch, listed))


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import model_info, snapshot_download

    with _asking(name):
        about = model_info(name, revision=revision, timeout=_ANSWER_SECONDS)
        files = [sibling.rfilename for sibling in about.siblings or [] if _WANTED.fullmatch(sibling.rfilename)]
        if missing := lacking(files):
            raise ModelError(f"Cannot use the text encoder {name}: it has no {missing}. Give --encoder another.")
        return Path(snapshot_download(name, revision=revision, allow_patterns=files))


@contextmanager
def _asking(name: str) -> Iterator[None]:
    from huggingface_hub.utils import logging
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # Its HTTP client's errors come through as they are, and share no root with its own.
        raise ModelError(
            f"Cannot download {name} ({first_line(error)[:120]}). Check the name and the connection."
        ) from None
