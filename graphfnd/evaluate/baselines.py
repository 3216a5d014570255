"""What a detector has to beat. Each is fitted on all domains together and on each by itself, and a domain gets
whichever did better out of fold on its training stories."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from graphfnd.encode.ngrams import word_counts
from graphfnd.encode.tfidf import Tfidf
from graphfnd.evaluate.metrics import measure
from graphfnd.evaluate.splits import folds
from graphfnd.graph import Array, Graph

_CHARACTERS = 5000
_FOLDS = 5

# Given some stories, a function that learns from those in one mask and gives the log-odds of those in another.
_Method: TypeAlias = Callable[[Array], Callable[[Array, Array], Array]]


class _Stories(NamedTuple):
    """The labelled stories, and after them those to be scored, whose fold is -1."""

    rows: Array
    labels: Array
    domains: Array
    fold: Array


def baselines(graph: Graph, rows: Array, seed: int = 0, age: float | None = None) -> dict[str, Array]:
    """Each baseline's probability that each of `rows` is fake. If those are only `age` minutes old, the stack
    learns from stories of that age too."""
    known = graph.shuffled(graph.labelled, seed)
    every, fold = np.r_[known, rows], np.r_[folds(graph, known, _FOLDS, seed), np.full(len(rows), -1)]
    stories = _Stories(every, graph.labels[every], graph.domains[every], fold)
    young = graph if age is None else graph.at_age(age)
    text = _better_scope(_text_only(graph, stories), stories)
    vote = _better_scope(_sharer_vote(graph.shares[every], young.shares[every], stories), stories)
    stack = _better_scope(_stack(np.c_[text, vote, np.log1p(young.sharer_counts[every])], stories), stories)
    learned = {"text-only": text, "sharer-vote": vote, "simple-stack": stack}
    return {"majority": majority(graph, rows)} | {name: expit(odds[fold < 0]) for name, odds in learned.items()}


def majority(graph: Graph, rows: Array) -> Array:
    """The share of fakes in the story's domain or, if that has no labels, overall."""
    labels, domains = graph.labels[graph.labelled], graph.domains[graph.labelled]
    share = {name: labels[domains == name].mean() for name in set(domains)}
    return np.array([share.get(name, labels.mean()) for name in graph.domains[rows]])


def _text_only(graph: Graph, stories: _Stories) -> _Method:
    """Logistic regression on the TF-IDF of words and word pairs."""
    counts = graph.remember("word counts", lambda whole: word_counts(whole.texts, _CHARACTERS))[stories.rows]

    def within(scope: Array) -> Callable[[Array, Array], Array]:
        features = Tfidf.fit(counts[scope & (stories.fold >= 0)])(counts)
        return _regression(features, stories.labels, C=10, solver="liblinear", dual=True, random_state=0)

    return within


def _sharer_vote(records: sparse.csr_array, sharers: sparse.csr_array, stories: _Stories) -> _Method:
    """The mean smoothed log-odds of the checked stories of each sharer who has any."""
    repeating = np.flatnonzero(np.bincount(records.indices) > 1)
    records, sharers = records[:, repeating], sharers[:, repeating]

    def vote(trains: Array, asked: Array) -> Array:
        fake, real = (records.T @ (trains & (stories.labels == label)).astype(float) for label in (1, 0))
        voters, votes = (sharers[asked] @ np.c_[fake + real > 0, np.log((fake + 1) / (real + 1))]).T
        return np.where(voters > 0, votes / np.maximum(voters, 1), _base_odds(stories.labels[trains]))

    return lambda _: vote


def _stack(scores: Array, stories: _Stories) -> _Method:
    """Logistic regression on the text's and the vote's scores, made out of fold, and the size of the audience."""

    def within(scope: Array) -> Callable[[Array, Array], Array]:
        known = scores[scope & (stories.fold >= 0)]
        return _regression((scores - known.mean(0)) / (known.std(0) + 1e-3), stories.labels)

    return within


def _regression(
    features: Array | sparse.csr_array, labels: Array, **settings: object
) -> Callable[[Array, Array], Array]:
    from sklearn.linear_model import LogisticRegression

    def predict(trains: Array, asked: Array) -> Array:
        if not features.shape[1] or len(set(labels[trains])) < 2:
            return np.full(asked.sum(), _base_odds(labels[trains]))
        return LogisticRegression(**settings).fit(features[trains], labels[trains]).decision_function(features[asked])

    return predict


def _better_scope(method: _Method, stories: _Stories) -> Array:
    """Every story's log-odds; a labelled story's are made out of fold."""
    is_known = stories.fold >= 0

    def scored(scope: Array) -> Array:
        predict, odds = method(scope), np.zeros(len(scope))
        for fold in np.unique(stories.fold[scope]):
            asked = scope & (stories.fold == fold)
            odds[asked] = predict(scope & is_known & ~asked, asked)
        return odds

    best = scored(np.ones(len(is_known), bool))
    for name in np.unique(stories.domains[is_known]):
        own = stories.domains == name
        judged = own & is_known
        if not own.all() and len(set(stories.labels[judged])) == 2:
            alone = scored(own)
            pooled_f1, alone_f1 = (
                measure(stories.labels[judged], expit(odds[judged]))["macro_f1"] for odds in (best, alone)
            )
            best = np.where(own & (alone_f1 > pooled_f1), alone, best)
    return best


def _base_odds(labels: Array) -> float:
    return float(logit((labels.sum(dtype=int) + 1) / (len(labels) + 2)))
