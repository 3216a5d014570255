"""What the frozen backbones make of some stories. They run once, before training."""

from dataclasses import dataclass, field

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F

from graphfnd.active.settings import AdoseSettings
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.ngrams import character_counts, word_counts
from graphfnd.encode.pretrained import IMAGE_WIDTH, TextModel
from graphfnd.encode.tfidf import Tfidf
from graphfnd.graph import Array, Graph

_CHARACTERS = 400
# The n-grams are folded into this many signed sums, so that their layer stays small.
_SKETCH_WIDTH = 8192


@dataclass(frozen=True)
class Posts:
    """A batch."""

    text: Tensor  # B × features, or B × tokens × embedding for TextCNN
    picture: Tensor  # B × 2048, less the training mean
    has_text: Tensor
    has_picture: Tensor


@dataclass
class Backbones:
    settings: AdoseSettings
    arrays: dict[str, Array] = field(default_factory=dict)  # the means and TF-IDF tables from training

    def fit(self, graph: Graph, rows: Array, encoders: Encoders) -> "Backbones":
        pictures = encoders.pictures(graph.stories["image"].gather(rows).drop_nulls().to_list())
        if pictures.any():
            self.arrays["picture_mean"] = pictures[pictures.any(1)].mean(0)
        if self.settings.text == "sentence":
            self.arrays["sentence_mean"] = self._sentences(graph, rows, encoders).mean(0)
            for name, counts in self._counts(graph, rows).items():
                tfidf = Tfidf.fit(counts)
                self.arrays |= {f"{name}_grams": tfidf.grams, f"{name}_idf": tfidf.idf}
        return self

    @property
    def sees_pictures(self) -> bool:
        return "picture_mean" in self.arrays

    def __call__(self, graph: Graph, rows: Array, encoders: Encoders) -> "Inputs":
        pictures, has_picture = np.zeros((len(rows), 0), np.float32), np.zeros(len(rows), bool)
        if self.sees_pictures:
            pictures = encoders.pictures(graph.stories["image"].gather(rows).to_list())
            has_picture = np.count_nonzero(pictures, axis=1) > 0
            pictures -= self.arrays["picture_mean"] * has_picture[:, None]
        shown = (
            rows,
            torch.from_numpy(pictures),
            torch.from_numpy(graph.has_text[rows]),
            torch.from_numpy(has_picture),
        )
        if self.settings.text == "textcnn":
            return TokenInputs(*shown, *self._tokens(graph, rows))
        sentences = F.normalize(torch.from_numpy(self._sentences(graph, rows, encoders) - self.arrays["sentence_mean"]))
        sketch = sum(self._sketch(name, counts) for name, counts in self._counts(graph, rows).items())
        return VectorInputs(*shown, sentences, sketch)

    def _sentences(self, graph: Graph, rows: Array, encoders: Encoders) -> Array:
        return encoders.texts(
            [graph.texts[row] for row in rows], TextModel(self.settings.encoder, self.settings.tokens)
        )

    def _counts(self, graph: Graph, rows: Array) -> dict[str, sparse.csr_array]:
        texts = [graph.texts[row] for row in rows]
        return {"words": word_counts(texts, _CHARACTERS), "characters": character_counts(texts, _CHARACTERS)}

    def _sketch(self, name: str, counts: sparse.csr_array) -> sparse.csr_array:
        grams = self.arrays[f"{name}_grams"]
        signs = np.where(grams // _SKETCH_WIDTH % 2, 1, -1).astype(np.float32)
        fold = sparse.csr_array(
            (signs, (np.arange(len(grams)), grams % _SKETCH_WIDTH)), shape=(len(grams), _SKETCH_WIDTH)
        )
        return Tfidf(grams, self.arrays[f"{name}_idf"])(counts) @ fold

    def _tokens(self, graph: Graph, rows: Array) -> tuple[Tensor, Tensor]:
        from graphfnd.encode import transformer

        texts = [graph.texts[row][: 10 * self.settings.tokens] for row in rows]
        ids = torch.full((len(rows), self.settings.tokens), -1)
        for place, tokens in enumerate(transformer.token_ids(texts, self.settings.encoder, self.settings.tokens)):
            ids[place, : len(tokens)] = torch.tensor(tokens)
        return ids, transformer.token_embeddings(self.settings.encoder)


@dataclass(frozen=True)
class Inputs:
    rows: Array  # sorted
    pictures: Tensor
    has_text: Tensor
    has_picture: Tensor

    @property
    def widths(self) -> tuple[int, int]:
        """Of the text and the picture features."""
        return self.text(np.zeros(1, int)).shape[-1], IMAGE_WIDTH if self.pictures.shape[1] else 0

    def text(self, places: Array) -> Tensor:
        raise NotImplementedError

    def posts(self, rows: Array, device: torch.device) -> Posts:
        places = np.searchsorted(self.rows, rows)
        parts = self.text(places), self.pictures[places], self.has_text[places], self.has_picture[places]
        return Posts(*(part.to(device) for part in parts))


@dataclass(frozen=True)
class VectorInputs(Inputs):
    sentences: Tensor
    sketch: sparse.csr_array

    def text(self, places: Array) -> Tensor:
        return torch.cat([self.sentences[places], torch.from_numpy(self.sketch[places].toarray())], 1)


@dataclass(frozen=True)
class TokenInputs(Inputs):
    ids: Tensor  # -1 past the end
    embeddings: Tensor

    def text(self, places: Array) -> Tensor:
        """Padded with zeros to the longest text of the batch, and no further."""
        ids = self.ids[places]
        ids = ids[:, : int((ids >= 0).sum(1).max())]
        return self.embeddings[ids.clamp(min=0)] * (ids >= 0)[..., None]
