"""TF-IDF over hashed n-grams."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphfnd.graph import Array

_MOST_GRAMS = 150_000


@dataclass(frozen=True)
class Tfidf:
    grams: Array  # the hashes in at least two training texts
    idf: Array

    @classmethod
    def fit(cls, counts: sparse.csr_array) -> "Tfidf":
        grams, texts_with = np.unique(counts.indices, return_counts=True)
        common = texts_with > 1
        if common.sum() > _MOST_GRAMS:
            common = texts_with > np.sort(texts_with)[-_MOST_GRAMS]
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + texts_with[common]))
        return cls(grams[common].astype(np.int32), idf.astype(np.float32))

    def __call__(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Rows of length 1, or of zeros."""
        weighted = counts[:, self.grams]
        weighted.data = (1 + np.log(weighted.data)) * self.idf[weighted.indices]
        return unit_rows(weighted)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix
