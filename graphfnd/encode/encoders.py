"""Cached text and picture vectors. Torch is imported only when something is not in the cache."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xxhash

from graphfnd.encode import cache
from graphfnd.encode.pretrained import IMAGE_MODEL, IMAGE_REVISION, IMAGE_WIDTH, TextModel
from graphfnd.graph import Array
from graphfnd.place import IMAGES, Place
from graphfnd.progress import log, track
from graphfnd.workers import spread

_TEXTS_PER_TASK = 2048
_IMAGES_PER_TASK = 64
_PAIR_CHARACTERS = 400
# No token is longer in practice, so the rest of a text need not be hashed or tokenised.
_CHARACTERS_PER_TOKEN = 10


@dataclass(frozen=True)
class Encoders:
    place: Place  # of the pictures
    device: str = "auto"
    ray: str | None = None
    raw_pictures: bool = False  # prepared as the models of formats 1 and 2 learnt them

    def on_worker(self) -> "Encoders":
        """For work that is itself one task of a cluster."""
        return replace(self, ray=None)

    def texts(self, texts: Sequence[str], model: TextModel) -> Array:
        """The pooled token states of each text. There must be at least one."""
        clipped = [text[: model.max_tokens * _CHARACTERS_PER_TOKEN] for text in texts]
        # Like lengths in one task make large batches that need no padding.
        distinct = sorted(set(clipped), key=lambda text: (len(text), text))
        model = model.pinned  # Every worker loads the files that the cache's keys name.
        vectors = self._cached(distinct, model.identity, "texts", _TEXTS_PER_TASK, _encode_texts, model)
        return np.stack([vectors[text] for text in clipped], dtype=np.float32)

    def pairs(self, pairs: Sequence[tuple[str, str]], reranker: str) -> Array:
        """A cross-encoder's log-odds that the second text of each pair answers the first."""
        joined = ["\0".join(text[:_PAIR_CHARACTERS].replace("\0", "") for text in pair) for pair in pairs]
        model = TextModel(reranker, 0).pinned
        scores = self._cached(sorted(set(joined)), model.identity, "pairs", _TEXTS_PER_TASK, _score_pairs, model.name)
        return np.array([scores[pair][0] for pair in joined], np.float32)

    def pictures(self, names: Sequence[str | None]) -> Array:
        """ResNet-50's pooled features; zeros where there is no picture or it cannot be read."""
        distinct = sorted(set(filter(None, names)))
        model = IMAGE_MODEL if self.raw_pictures else f"{IMAGE_MODEL}@{IMAGE_REVISION}"
        vectors = self._cached(
            distinct, model, "pictures", _IMAGES_PER_TASK, _encode_images, self.place, self.raw_pictures
        )
        if unreadable := [name for name in distinct if name not in vectors]:
            log.warning(
                f"{len(unreadable)} pictures cannot be read and count as missing, such as "
                f"{self.place.address}/{IMAGES}/{unreadable[0]}. Ingest them again."
            )
        features = np.zeros((len(names), IMAGE_WIDTH), np.float32)
        for row, name in enumerate(names):
            if name in vectors:
                features[row] = vectors[name]
        return features

    def _cached(
        self,
        inputs: list[str],
        model: str,
        what: str,
        per_task: int,
        encode: Callable[..., Array],
        *arguments: Any,
    ) -> dict[str, Array]:
        keys = {given: xxhash.xxh3_128_digest(f"{model}\n{given}".encode()) for given in inputs}
        vectors = cache.fetch(list(keys.values())) if keys else {}
        missing = [given for given, key in keys.items() if key not in vectors]
        tasks = [missing[start : start + per_task] for start in range(0, len(missing), per_task)]
        results = spread(encode, tasks, *arguments, self.device, address=self.ray, device=self.device) if tasks else []
        for task, encoded in track(
            zip(tasks, results, strict=True), f"Encoding {len(missing):,} {what}", "parts", len(tasks)
        ):
            usable = zip(task, encoded.astype(np.float16), strict=True)
            fresh = {keys[given]: vector for given, vector in usable if not np.isnan(vector[0])}
            cache.keep(fresh)
            vectors |= fresh
        return {given: vectors[key] for given, key in keys.items() if key in vectors}


def _encode_texts(texts: list[str], model: TextModel, device: str) -> Array:
    from graphfnd.encode import transformer

    return transformer.encode(texts, model, device)


def _score_pairs(pairs: list[str], name: str, device: str) -> Array:
    from graphfnd.encode import reranker

    return reranker.score(pairs, name, device)


def _encode_images(names: list[str], place: Place, raw: bool, device: str) -> Array:
    from graphfnd.encode import resnet

    def opened(name: str) -> io.BytesIO:
        with suppress(FileNotFoundError):
            return io.BytesIO(place.read(f"{IMAGES}/{name}"))
        return io.BytesIO()

    return resnet.encode([opened(name) for name in names], device, raw)
