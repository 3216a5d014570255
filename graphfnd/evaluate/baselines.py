"""What a detector has to beat. Each learns from the graph's labels and gives `rows` a probability of being fake."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from graphfnd.encode.ngrams import word_counts
from graphfnd.encode.tfidf import Tfidf
from graphfnd.graph import Array, Graph

_CHARACTERS = 5000


def majority(graph: Graph, rows: Array) -> Array:
    """The share of fakes in the story's domain or, if that has no labels, overall."""
    labels, domains = graph.labels[graph.labelled], graph.domains[graph.labelled]
    share = {name: labels[domains == name].mean() for name in set(domains)}
    return np.array([share.get(name, labels.mean()) for name in graph.domains[rows]])


def text_only(graph: Graph, rows: Array) -> Array:
    """Logistic regression on the TF-IDF of words and word pairs."""
    from sklearn.linear_model import LogisticRegression

    counts = graph.remember("word counts", lambda whole: word_counts(whole.texts, _CHARACTERS))
    tfidf = Tfidf.fit(counts[graph.labelled])
    if not len(tfidf.grams):
        return majority(graph, rows)
    model = LogisticRegression(C=10, solver="liblinear", dual=True, random_state=0)
    return model.fit(tfidf(counts[graph.labelled]), graph.labels[graph.labelled]).predict_proba(tfidf(counts[rows]))[
        :, 1
    ]


def sharer_vote(graph: Graph, rows: Array) -> Array:
    """The mean smoothed log-odds of the checked stories of each sharer who has any."""
    fake, real = (graph.shares.T @ (graph.labels == label).astype(float) for label in (1, 0))
    voters = graph.shares[rows] @ (fake + real > 0)
    vote = graph.shares[rows] @ np.log((fake + 1) / (real + 1)) / np.maximum(voters, 1)
    return expit(np.where(voters > 0, vote, logit(majority(graph, rows))))


BASELINES: dict[str, Callable[[Graph, Array], Array]] = {
    "majority": majority,
    "text-only": text_only,
    "sharer-vote": sharer_vote,
}
