"""Which words and replies moved a story's score: the linear experts' own terms, traced back from hashes to text."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl
from scipy import sparse

from graphfnd.detect.fusion.content import Linear
from graphfnd.detect.fusion.earliest import earliest_replies
from graphfnd.detect.fusion.expert import Column, Expert
from graphfnd.detect.fusion.reckoning import Reckoning
from graphfnd.detect.fusion.sharing import Own
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.ngrams import character_counts, word_counts
from graphfnd.encode.tfidf import Tfidf
from graphfnd.graph import Array
from graphfnd.records import key_parts
from graphfnd.results import MovingReply, MovingWords

SHOWN = 10

_COUNTERS: dict[Column, Callable[[Sequence[str], int], sparse.csr_array]] = {
    Column("wording", "words"): word_counts,
    Column("wording", "characters"): character_counts,
}
_REPLIES = Column("replies")
_READ_CHARACTERS = 3000  # No expert reads further.
_TOKEN = r"\s*(?:https?://[!-~]+|[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|\S)"
_LONGEST_TERM = 5  # tokens
_LEAST_PULL = 0.001


class Movers:
    """For the one story in `rows`. What the trees make of an expert's score is not traced further."""

    def __init__(
        self, reckoning: Reckoning, experts: Mapping[str, Expert], own: Sequence[Own], rows: Array, encoders: Encoders
    ) -> None:
        self._reckoning, self._graph, self._rows, self._encoders = reckoning, reckoning.graph, rows, encoders
        self._domain = self._graph.domains[rows[0]]
        apart = {other.name: other for other in own if other.domain == self._domain}
        self._blend = [(expert, apart[name].share if name in apart else 1.0) for name, expert in experts.items()]
        self._blend += [(other.expert, 1 - other.share) for other in apart.values()]

    def words(self) -> list[MovingWords]:
        """An n-gram's term goes to the shortest runs of the story's words that hold it."""
        text = pl.Series([self._graph.texts[self._rows[0]][:_READ_CHARACTERS]])
        tokens = text.str.replace_all(r"\s+", " ").str.extract_all(_TOKEN).item().to_list()
        totals: dict[str, float] = {}
        for column, count in _COUNTERS.items():
            grams, terms = self._terms(column)
            for width in range(1, _LONGEST_TERM + 1):
                runs = sorted({"".join(tokens[at : at + width]).strip() for at in range(len(tokens) - width + 1)})
                if not (runs and len(grams)):
                    break
                pulls, is_left = _shared_out(count([f" {run} " for run in runs], _READ_CHARACTERS), grams, terms)
                grams, terms = grams[is_left], terms[is_left]
                for run, pull in zip(runs, pulls.tolist(), strict=True):
                    totals[run.lower()] = totals.get(run.lower(), 0) + pull
        words = list(totals)
        return [MovingWords(words=words[at], log_odds=totals[words[at]]) for at in _strongest(list(totals.values()))]

    def replies(self) -> list[MovingReply]:
        """An n-gram's term is divided among the replies that hold it."""
        grams, terms = self._terms(_REPLIES)
        if not len(grams):
            return []
        lengths = pl.col("own_words").str.len_chars() + len(" | ")
        read = earliest_replies(self._graph, self._rows).filter(lengths.cum_sum() - lengths < _READ_CHARACTERS)
        # The expert reads them as one text, with a bar between each two.
        pulls, _ = _shared_out(word_counts([f"| {own} |" for own in read["own_words"]], _READ_CHARACTERS), grams, terms)
        authors = self._graph.users[read["user"]].select(*key_parts(), "name").rows()
        return [
            MovingReply(namespace=namespace, id=id, name=name, text=read["text"][at], log_odds=float(pulls[at]))
            for at in _strongest(pulls.tolist())
            for namespace, id, name in [authors[at]]
        ]

    def _terms(self, column: Column) -> tuple[Array, Array]:
        """The story's n-grams, and what each adds to its log-odds. One may come twice, from a domain's own fit."""
        grams, terms, counts = [np.zeros(0, int)], [np.zeros(0)], None
        for expert, share in self._blend if column in self._reckoning.weights else ():
            facts, arrays = expert.state
            if isinstance(expert, Linear) and f"{column.name}/grams" in arrays:
                if counts is None:
                    counts = expert.raw(self._graph, self._rows, self._encoders, [column.expert])[column]
                tfidf = Tfidf(arrays[f"{column.name}/grams"], arrays[f"{column.name}/idf"])
                row = facts["domains"].index(self._domain) if self._domain in facts["domains"] else -1
                features = tfidf(counts)
                weights = arrays[f"{column.name}/weights"][row, features.indices]
                grams.append(tfidf.grams[features.indices])
                terms.append(share * self._reckoning.weights[column][0] * features.data * weights)
        return np.concatenate(grams), np.concatenate(terms)


def _shared_out(counts: sparse.csr_array, grams: Array, terms: Array) -> tuple[Array, Array]:
    """Each text's part of the terms, and which grams are in none of the texts."""
    used, columns = np.unique(np.r_[grams, counts.indices], return_inverse=True)  # All hashes would be too wide.
    narrow = sparse.csr_array((counts.data, columns[len(grams) :], counts.indptr), (counts.shape[0], len(used)))
    holders = narrow[:, columns[: len(grams)]].astype(float)
    totals = holders.sum(axis=0)
    return holders @ (terms / np.maximum(totals, 1)), totals == 0


def _strongest(pulls: list[float]) -> list[int]:
    order = np.argsort(-np.abs(pulls), kind="stable")[:SHOWN]
    return [int(at) for at in order if abs(pulls[at]) >= _LEAST_PULL]
