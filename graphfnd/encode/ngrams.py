"""Word and character n-grams, hashed with numpy alone. Each Chinese character counts as a word."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.graph import Array, scramble

BITS = 22
_TEXTS_AT_ONCE = 256
_CHARACTER_RUNS = (3, 4, 5)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def word_counts(texts: Sequence[str], characters: int) -> sparse.csr_array:
    """Texts × 2**BITS: lower-cased words, marks and their pairs, in the first `characters` of each text."""
    return _counts(_plain(texts, characters).str.to_lowercase(), words=True)


def character_counts(texts: Sequence[str], characters: int) -> sparse.csr_array:
    """Texts × 2**BITS: runs of three to five characters, with their case."""
    return _counts(_plain(texts, characters), words=False)


def _plain(texts: Sequence[str], characters: int) -> pl.Series:
    """Links and digits would let ids and dates in."""
    cut = pl.Series(texts, dtype=pl.String).str.slice(0, characters).str.normalize("NFKC")
    return cut.str.replace_all(r"https?://[!-~]+", "http").str.replace_all(r"\d", "0").str.replace_all(r"\s+", " ")


def _counts(texts: pl.Series, words: bool) -> sparse.csr_array:
    parts = [sparse.csr_array((0, 1 << BITS), dtype=np.float32)]
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        chunk = texts.slice(start, _TEXTS_AT_ONCE).to_list()
        codes = np.frombuffer("".join(chunk).encode("utf-32-le"), np.uint32)
        owner = np.repeat(np.arange(len(chunk), dtype=np.uint32), [len(text) for text in chunk])
        grams = _runs(*_words(codes, owner), (1, 2)) if words else _runs(scramble(codes), owner, _CHARACTER_RUNS)
        cells, counts = np.unique(np.concatenate(list(grams)), return_counts=True)
        starts = np.searchsorted(cells >> BITS, np.arange(len(chunk) + 1)).astype(np.int32)
        columns = (cells & (1 << BITS) - 1).astype(np.int32)
        parts.append(sparse.csr_array((counts.astype(np.float32), columns, starts), shape=(len(chunk), 1 << BITS)))
    return sparse.vstack(parts, format="csr")


def _words(codes: Array, owner: Array) -> tuple[Array, Array]:
    if not len(codes):
        return codes.astype(np.uint64), owner
    joins = _joining_characters()[np.minimum(codes, 0xFFFF)]
    continues = np.r_[False, joins[1:] & joins[:-1] & (owner[1:] == owner[:-1])]
    starts = np.flatnonzero(~continues)
    place = np.arange(len(codes)) - np.repeat(starts, np.diff(starts, append=len(codes)))
    hashes = np.add.reduceat(scramble(codes + (place << 21)), starts)
    is_word = codes[starts] != ord(" ")
    return hashes[is_word], owner[starts][is_word]


def _runs(symbols: Array, owner: Array, lengths: Sequence[int]) -> Iterator[Array]:
    """For each length, the text's number in the high bits and the run's hash in the low ones."""
    rolling = symbols
    for length in range(1, max(lengths) + 1):
        if length > 1:
            rolling = rolling[:-1] * _MIX + symbols[length - 1 :]
        if length in lengths:
            whose = owner[: len(rolling)]
            cells = whose << BITS | (rolling * _MIX >> np.uint64(64 - BITS)).astype(np.uint32)
            yield cells[whose == owner[length - 1 :]]


@cache
def _joining_characters() -> Array:
    """Letters and digits of the scripts that put spaces between words."""
    table = np.zeros(0x10000, bool)
    for code in (*range(0xE00), *range(0x1E00, 0x2000), *range(0xAC00, 0xD7A4)):
        table[code] = chr(code).isalnum()
    return table
