"""Stories as padded batches of sentence vectors."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from graphfnd.encode.encoders import Encoders
from graphfnd.encode.pretrained import TextModel
from graphfnd.encode.sentences import first_sentences
from graphfnd.graph import Array, Graph


@dataclass(frozen=True)
class Sentences:
    vectors: Tensor  # distinct sentences × width
    index: Tensor  # stories × sentences; -1 past a story's end

    @classmethod
    def encode(cls, graph: Graph, rows: Array, count: int, model: TextModel, encoders: Encoders) -> "Sentences":
        """Only `rows` can be asked for afterwards. A story with no text has one empty sentence."""
        numbers = {"": 0}
        index = np.full((len(graph), count), -1)
        for row in rows:
            sentences = first_sentences(graph.texts[row], count) or [""]
            index[row, : len(sentences)] = [numbers.setdefault(sentence, len(numbers)) for sentence in sentences]
        return cls(torch.from_numpy(encoders.texts(list(numbers), model)), torch.from_numpy(index))

    def of(self, rows: Array, device: torch.device) -> tuple[Tensor, Tensor]:
        """The vectors, and which of them are real sentences."""
        index = self.index[torch.from_numpy(rows)]
        index = index[:, : int((index >= 0).sum(1).max())]
        return self.vectors[index.clamp(min=0)].to(device), (index >= 0).to(device)
