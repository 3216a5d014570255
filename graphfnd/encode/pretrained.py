"""Which pretrained networks give the vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import xxhash

from graphfnd.graph import Array

DEFAULT_TEXT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
IMAGE_MODEL = "timm/resnet50.a1_in1k"
IMAGE_WIDTH = 2048


@dataclass(frozen=True, eq=False)
class TextModel:
    name: str  # on the Hugging Face hub, or a folder
    max_tokens: int
    tuned: Mapping[str, Array] = field(default_factory=dict)  # weights that replace the model's own

    @cached_property
    def identity(self) -> str:
        digest = xxhash.xxh3_128()
        if Path(self.name).is_dir():
            for file in sorted(filter(Path.is_file, Path(self.name).iterdir())):
                digest.update(file.read_bytes())
        else:
            digest.update(self.name.encode())
        for name in sorted(self.tuned):
            digest.update(self.tuned[name].tobytes())
        return f"{digest.hexdigest()}/{self.max_tokens}"
