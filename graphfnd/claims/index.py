"""Finding the texts most like a given one among very many. It is kept in a file, which can always be rebuilt.

Candidates come two ways: by meaning, from faiss's search over 256 sign bits of each vector, and by the rarer words.
Only those are compared in full.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl
import safetensors.numpy
import xxhash
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphfnd.encode.encoders import Encoders
from graphfnd.encode.likeness import LEAD_TOKENS, TERMS, Leads
from graphfnd.encode.pretrained import TextModel
from graphfnd.files import replacing
from graphfnd.graph import Array

_VERSION = 1
_BITS = 256
_CANDIDATES = 20  # from each way
_COMMON = 1000  # A word in more texts than this proposes none of them.
_TEXTS_AT_ONCE, _QUERIES_AT_ONCE = 50_000, 256


class Index:
    def __init__(self, file: Path, encoder: str, encoders: Encoders) -> None:
        self._file, self._encoder, self._encoders = file, encoder, encoders
        identity = f"{_VERSION} {TextModel(encoder, LEAD_TOKENS).identity}"
        self._identity = np.frombuffer(xxhash.xxh3_128_digest(identity.encode()), np.uint8)
        self.wordings = np.zeros(0, np.int64)
        self._parts: list[tuple[Leads, Array]] = []  # with their sign bits
        with suppress(FileNotFoundError, safetensors.SafetensorError):
            if (saved := safetensors.numpy.load_file(file))["identity"].tobytes() == self._identity.tobytes():
                self.wordings = saved["wordings"]
                terms = sparse.csr_array((saved["counts"], saved["terms"], saved["starts"]), (len(self), TERMS))
                self._parts = [(Leads(saved["vectors"], terms), saved["bits"])]

    def __len__(self) -> int:
        return len(self.wordings)

    def hold(self, wordings: pl.Series, texts_of: Callable[[pl.Series], pl.Series]) -> None:
        """Hold just these distinct wordings; those that it lacks come last, in their order. Call it once, first."""
        held = pl.Series(self.wordings)
        stays, new = held.is_in(wordings.implode()).to_numpy(), wordings.filter(~wordings.is_in(held.implode()))
        if stays.all() and new.is_empty():
            return
        parts = [(leads[stays], bits[stays]) for leads, bits in self._parts]
        for start in range(0, len(new), _TEXTS_AT_ONCE):
            leads = self.leads(texts_of(new.slice(start, _TEXTS_AT_ONCE)))
            parts.append((leads, _sign_bits(leads.vectors)))
        vectors, bits = np.vstack([own.vectors for own, _ in parts]), np.vstack([bits for _, bits in parts])
        terms = sparse.vstack([own.terms for own, _ in parts], format="csr")
        self.wordings, self._parts = np.r_[self.wordings[stays], new.to_numpy()], [(Leads(vectors, terms), bits)]
        saved = {"identity": self._identity, "wordings": self.wordings, "vectors": vectors, "bits": bits}
        with replacing(self._file) as draft:
            safetensors.numpy.save_file(
                saved | {"counts": terms.data, "terms": terms.indices, "starts": terms.indptr}, draft
            )

    def leads(self, texts: pl.Series) -> Leads:
        return Leads.of(texts, self._encoder, self._encoders)

    def search(self, queries: Leads, least: int = 0, before: Array | None = None) -> tuple[Array, Array]:
        """For each query, places in the index and their likeness, best first; -inf pads a row. At least `least` of
        them are given, if there are as many. With `before`, only places below that query's number."""
        count, before = (
            min(max(_CANDIDATES, least), len(self)),
            np.full(len(queries), len(self)) if before is None else before,
        )
        parts = [slice(start, start + _QUERIES_AT_ONCE) for start in range(0, len(queries), _QUERIES_AT_ONCE)]
        places, likeness = zip(*(self._search(queries[part], count, before[part]) for part in parts), strict=True)
        return np.vstack(places), np.vstack(likeness)

    def shared(self, queries: Leads, places: Array) -> Array:
        """How many words each query shares with the text at its place. The commoner a word, the less it counts."""
        both = (queries.terms > 0).multiply(self.own(places).terms > 0)
        return both.astype(np.float32) @ self._idf / (1 + np.log(1 + len(self)))

    def own(self, places: Array) -> Leads:
        return self._parts[0][0][places]

    def _search(self, queries: Leads, count: int, before: Array) -> tuple[Array, Array]:
        import faiss

        queries, bits = queries.weighted(self._idf), self._parts[0][1]
        by_meaning = faiss.knn_hamming(_sign_bits(queries.vectors), bits[: max(before.max(), count)], count)[1]
        by_words, shared = np.full_like(by_meaning, -1), queries.terms @ self._postings
        for row, (start, end) in enumerate(zip(shared.indptr, shared.indptr[1:], strict=False)):
            found, weight = shared.indices[start:end], shared.data[start:end]
            if len(found) > count:
                found = found[np.argpartition(weight * (found < before[row]), -count)[-count:]]
            by_words[row, : len(found)] = found
        places = np.sort(np.hstack([by_meaning, by_words]))
        is_void = (places < 0) | (places >= before[:, None]) | (np.diff(places, prepend=-1) == 0)
        likeness = np.where(is_void, -np.inf, queries.likeness(self._weighted, places.clip(0)))
        order = np.lexsort((self.wordings[places], -likeness))
        return np.take_along_axis(places, order, 1), np.take_along_axis(likeness, order, 1)

    @cached_property
    def _texts_with(self) -> Array:
        return np.bincount(self._parts[0][0].terms.indices, minlength=TERMS)

    @cached_property
    def _idf(self) -> Array:
        return 1 + np.log((1 + len(self)) / (1 + self._texts_with.astype(np.float32)))

    @cached_property
    def _weighted(self) -> Leads:
        return self._parts[0][0].weighted(self._idf)

    @cached_property
    def _postings(self) -> sparse.csr_array:
        """Terms × texts."""
        rare = self._weighted.terms.copy()
        rare.data *= self._texts_with[rare.indices] <= _COMMON
        rare.eliminate_zeros()
        return rare.T.tocsr()


def _sign_bits(vectors: Array) -> Array:
    return np.packbits(vectors.astype(np.float32) @ _directions(vectors.shape[1]) > 0, axis=1)


@cache
def _directions(width: int) -> Array:
    """Random, and at right angles where there is room. RandomState's numbers are the same in every release."""
    size = max(width, _BITS)
    with threadpool_limits(1):  # On a busy machine, its threads would wait seconds for each other.
        return np.linalg.qr(np.random.RandomState(0).randn(size, size))[0][:width, :_BITS].astype(np.float32)
