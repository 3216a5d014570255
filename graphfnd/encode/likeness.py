"""How alike texts are. Copies, claims, matches with fact-checks and the nearest checked story all rest on this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.encode.encoders import Encoders
from graphfnd.encode.pretrained import TextModel
from graphfnd.encode.tfidf import unit_rows
from graphfnd.graph import Array, fingerprints

LEAD_TOKENS = 64
TERMS = 1 << 21

_MEANING_SHARE = 0.35  # of a likeness; the rest is shared words
_COMPARED_CHARACTERS, _TERM_CHARACTERS, _STEM = 2000, 600, 5
_LEAST_LETTERS = 16  # in bytes; "Is this real?" is said of many things
_CLUTTER = r"(?:https?://|pic\.twitter\.com/|www\.)[!-~]+|\bRT @\w+:?|\(@\w+\) \p{L}+ \d{1,2}, \d{2,4}\s*$"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
# What an encoder gives any sentence at all. Unlike a collection's own mean, it is the same for few texts as for many.
_BLAND = [
    f"{who} {what}."
    for who in ("The government", "A man", "Police", "Scientists", "This photo", "A company")
    for what in ("said something", "is in the news", "caused a stir", "has been reported", "made a new claim")
]


def letters(text: pl.Expr) -> pl.Expr:
    """Equal for copies: links, punctuation and case aside."""
    bare = text.str.slice(0, _COMPARED_CHARACTERS).str.to_lowercase()
    return bare.str.replace_all(r"^rt @\w+|https?://[!-~]+|[\W_]+", "").replace("", None)


def plain(texts: Sequence[str | None] | pl.Series) -> pl.Series:
    """Without links and an embedded post's signature, and with #HashTags as words."""
    cut = pl.Series(texts, dtype=pl.String).fill_null("").str.slice(0, _COMPARED_CHARACTERS)
    cut = cut.str.replace_all(_CLUTTER, "")
    while True:  # Each pass splits off a tag's last word.
        split = cut.str.replace_all(r"([#@]\w{0,60}\p{Ll})(\p{Lu}|\d)", "$1 $2")
        if (split := split.str.replace_all(r"([#@]\w{0,60}\p{Lu})(\p{Lu}\p{Ll})", "$1 $2")).equals(cut):
            return cut.str.replace_all("[#@]", "").str.strip_chars()
        cut = split


def wordings(texts: pl.Series, least: int = _LEAST_LETTERS) -> pl.Series:
    """A number that copies of a `plain` text share. Null where it is too short to make a claim."""
    bare = texts.to_frame().select(letters(pl.first()).fill_null("")).to_series()
    marks = pl.Series("wording", fingerprints(bare).view(np.int64))
    return marks.set(bare.str.len_bytes() < least, None)


@dataclass(frozen=True)
class Leads:
    """The starts of some texts, as they are compared."""

    vectors: Array  # centred, of length 127, as int8
    terms: sparse.csr_array  # texts × TERMS: how often each stem occurs

    @classmethod
    def of(cls, texts: pl.Series, encoder: str, encoders: Encoders) -> Self:
        """Of at least one `plain` text."""
        vectors = encoders.texts([*_BLAND, *texts], TextModel(encoder, LEAD_TOKENS))
        vectors = centred(vectors[len(_BLAND) :], centre_of(vectors[: len(_BLAND)]))
        return cls((127 * vectors).round().astype(np.int8), _terms(texts))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.vectors[rows], self.terms[rows])

    def weighted(self, idf: Array) -> Self:
        terms = self.terms.astype(np.float32)
        terms.data = (1 + np.log(terms.data)) * idf[terms.indices]
        return type(self)(self.vectors, unit_rows(terms))

    def likeness(self, others: "Leads", places: Array) -> Array:
        """Of each text to the `others` in its row of `places`, up to 1. Both are `weighted`."""
        meaning = np.einsum("nd,nkd->nk", self.vectors.astype(np.float32), others.vectors[places].astype(np.float32))
        own = self.terms[np.repeat(np.arange(len(self)), places.shape[1])]
        words = own.multiply(others.terms[places.ravel()]).sum(axis=1).reshape(places.shape)
        return np.minimum(_MEANING_SHARE * meaning / 127**2 + (1 - _MEANING_SHARE) * words, 1)


def centre_of(vectors: Array) -> Array:
    present = vectors.any(1)
    return unit(vectors[present]).mean(0) if present.any() else np.zeros(vectors.shape[1], np.float32)


def centred(vectors: Array, centre: Array) -> Array:
    return unit((unit(vectors) - centre) * vectors.any(1, keepdims=True))


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _terms(texts: pl.Series) -> sparse.csr_array:
    """Words cut to their first letters, which stems most languages well enough; pairs where no spaces are written."""
    bare = texts.str.slice(0, _TERM_CHARACTERS).str.normalize("NFKD").str.to_lowercase()
    found = bare.str.replace_all(r"[\u0300-\u036f]|['’]s\b|['’]", "").str.extract_all(
        rf"[{_UNSPACED}]|[\w&&[^{_UNSPACED}]]+"
    )
    term, is_single = pl.col("term"), pl.col("term").str.contains(f"[{_UNSPACED}]")
    pairs_up = is_single & is_single.shift(-1) & (pl.col("row") == pl.col("row").shift(-1))
    rows = found.to_frame("term").with_row_index("row").explode("term").drop_nulls()
    rows = rows.with_columns(term=pl.when(pairs_up).then(term + term.shift(-1)).otherwise(term.str.slice(0, _STEM)))
    distinct = rows["term"].unique()
    columns = rows["term"].replace_strict(
        distinct, (fingerprints(distinct) % TERMS).astype(np.int32), return_dtype=pl.Int32
    )
    cells = np.ones(rows.height, np.int16), (rows["row"].to_numpy().astype(np.int32), columns.to_numpy())
    return sparse.csr_array(cells, shape=(len(texts), TERMS))
