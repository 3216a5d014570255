"""Finding stories by their words, whatever the order, case, accents, apostrophes and line breaks."""

import re
from itertools import pairwise

import polars as pl

# In these scripts a word's end is not marked, so each character stands alone.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_ACCENTS_AND_APOSTROPHES = r"[\u0300-\u036f\u0591-\u05bd\u064b-\u065f'’‘`ʼ\p{Cf}]"
_UNDECOMPOSED = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
_PHRASE = re.compile(r'["“„«「]([^"“”»」]*)["”“»」]')
_SHORT = 3  # letters, up to which a word is not looked for inside another
_LEAST_LOOSE_TERMS, _MOST_LOOSE_TERMS = 3, 60
_LEAST_CLOSENESS = 0.5


def folded(texts: pl.Expr) -> pl.Expr:
    """Plain words, each with a space on both sides."""
    plain = texts.str.replace_all("´", "").str.normalize("NFKD").str.to_lowercase()
    plain = plain.str.replace_all(_ACCENTS_AND_APOSTROPHES, "").str.replace_many(_UNDECOMPOSED)
    return (" " + plain.str.replace_all(_UNSPACED, " $0 ") + " ").str.replace_all(r"[^\p{L}\p{N}\p{M}]+", " ")


def holding_all(texts: pl.Series, search: str) -> pl.Series:
    """Whether each of the `folded` texts holds every word and quoted phrase."""
    phrases, words = _terms(search)
    return _holding(texts, [*phrases, *words]) & bool(phrases or words)


def closeness(texts: pl.Series, search: str) -> pl.Series:
    """For a pasted claim, which no story repeats exactly: the share of its words that each text holds, rare words
    counting most. It is null below a half, without the quoted phrases, and for a search of few words."""
    phrases, words = _terms(re.sub(r"https?://\S+", " ", search))
    terms = list(dict.fromkeys(part for word in words for part in _parts(word)))[:_MOST_LOOSE_TERMS]
    if len(terms) < _LEAST_LOOSE_TERMS:
        return pl.repeat(None, len(texts), dtype=pl.Float64, eager=True)
    found = pl.DataFrame({str(place): _holding(texts, [term]) for place, term in enumerate(terms)})
    weights = (len(texts) / found.sum().transpose().to_series().replace(0, None)).log1p()
    weights = weights.fill_null(strategy="mean").fill_null(1)  # A word that no story has tells them no further apart.
    share = pl.sum_horizontal(found[name] * weight for name, weight in zip(found.columns, weights, strict=True))
    share /= weights.sum()
    return pl.select(pl.when(share >= _LEAST_CLOSENESS, _holding(texts, phrases)).then(share)).to_series()


def _terms(search: str) -> tuple[list[str], list[str]]:
    def fold(given: list[str]) -> list[str]:
        terms = pl.select(folded(pl.lit(pl.Series(given, dtype=pl.String))).str.strip_chars()).to_series()
        return [term for term in terms if term]

    search = search.encode(errors="replace").decode()
    return fold(_PHRASE.findall(search)), fold(_PHRASE.sub(" ", search).split())


def _parts(word: str) -> list[str]:
    """A run of Chinese falls into its pairs of characters."""
    pieces = word.split()
    return [f"{a} {b}" for a, b in pairwise(pieces)] or pieces


def _holding(texts: pl.Series, terms: list[str]) -> pl.Series:
    holds = texts.is_not_null()
    for term in terms:
        holds &= texts.str.contains(f" {term}" if len(term) <= _SHORT and term.isascii() else term, literal=True)
    return holds
