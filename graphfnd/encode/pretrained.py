"""Which pretrained networks give the vectors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import xxhash

from graphfnd.encode.sources import DEFAULT_TEXT_MODEL as DEFAULT_TEXT_MODEL
from graphfnd.encode.sources import Source, locate
from graphfnd.graph import Array

IMAGE_MODEL, IMAGE_REVISION = "timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"
IMAGE_WIDTH = 2048


@dataclass(frozen=True, eq=False)
class TextModel:
    name: str  # as `Source` reads it
    max_tokens: int
    tuned: Mapping[str, Array] = field(default_factory=dict)  # weights that replace the model's own

    @property
    def pinned(self) -> "TextModel":
        """With the revision and the pooling in its name. A commit on the hub cannot change, so needs no look."""
        name = self.name if re.search(r"@[0-9a-f]{40}#[\w:]+$", self.name) else str(locate(self.name)[1])
        return self if name == self.name else replace(self, name=name)

    @cached_property
    def identity(self) -> str:
        """All that its vectors depend on."""
        source, digest = Source.parse(self.pinned.name), xxhash.xxh3_128()
        for name in sorted(self.tuned):
            digest.update(self.tuned[name].tobytes())
        layers = f":{source.layers}" if source.layers else ""
        return f"{source.revision}/{source.pooling}{layers}/{digest.hexdigest()}/{self.max_tokens}"
