"""TF-IDF over hashed n-grams."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphfnd.graph import Array

_MOST_GRAMS = 150_000
_FEW = 30_000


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
        weighted = counts[:, self.grams] if counts.nnz > _FEW else self._known(counts)
        weighted.data = (1 + np.log(weighted.data)) * self.idf[weighted.indices]
        return unit_rows(weighted)

    def _known(self, counts: sparse.csr_array) -> sparse.csr_array:
        """The same columns, without the table of all hashes that scipy's indexing builds."""
        places = np.searchsorted(self.grams, counts.indices)
        is_known = np.append(self.grams, -1)[places] == counts.indices
        starts = np.r_[0, is_known.cumsum()][counts.indptr].astype(np.int32)
        cells = counts.data[is_known], places[is_known].astype(np.int32), starts
        return sparse.csr_array(cells, shape=(counts.shape[0], len(self.grams)))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix
