"""Which stories to label next. A selector ranks all candidates, the most worth labelling first."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from graphfnd.active.candidates import Candidates
from graphfnd.graph import Array

SIGMAS = np.logspace(-5, 0, 51)
PATIENCE = 10  # a level of σ ends after this many draws in a row change nothing
MOST_DRAWS = 128  # or after this many in all

_DRAWS_AT_ONCE = 32
# A story this many standard deviations of the noise from the boundary flips once in 10^15 draws.
_OUT_OF_REACH = 8.0


@dataclass(frozen=True)
class Ask:
    count: int  # k
    seed: int = 0
    widen: int = 2  # m: two-stage selectors keep k of the m·k least certain


def least_disagreement(candidates: Candidates, seed: int) -> Array:
    """Eq. 11-15: for each story, the least share of the pool whose prediction changes along with its own,
    when the last layers are perturbed."""
    # Both classes' weights get noise of σ, so their difference gets √2 σ.
    reach = np.abs(candidates.margins) / (np.sqrt(2) * _lengths(candidates.inputs))
    order = np.argsort(reach, kind="stable")
    inputs, reach = candidates.inputs[order].astype(np.float32, copy=False), reach[order]
    margins = candidates.margins[order].astype(np.float32)
    least = np.ones(len(order))
    for level, sigma in enumerate(SIGMAS):
        random = np.random.default_rng([seed, level])
        near = slice(int(np.searchsorted(reach, _OUT_OF_REACH * sigma)))
        unchanged = drawn = 0
        while unchanged < PATIENCE and drawn < MOST_DRAWS:
            noise = random.standard_normal((_DRAWS_AT_ONCE, inputs.shape[1]), np.float32) * np.float32(
                np.sqrt(2) * sigma
            )
            for flips in (noise @ inputs[near].T > -margins[near]) != (margins[near] > 0):
                share = np.count_nonzero(flips) / len(order)
                lowered = flips & (least[near] > share)
                least[near][lowered] = share
                unchanged, drawn = 0 if lowered.any() else unchanged + 1, drawn + 1
                if unchanged == PATIENCE:
                    break
    return least[np.argsort(order)]


def diversity(candidates: Candidates) -> Array:
    """Eq. 17 as the mean cosine distance to all candidates, over the views that a story has.
    A sum of cosines is one dot product with the sum of the unit vectors."""
    distance, views = np.zeros(len(candidates)), np.zeros(len(candidates))
    for view in candidates.views:
        present, lengths = view.any(1), _lengths(view)
        mean_direction = (present / lengths).astype(view.dtype) @ view / max(1, present.sum())
        distance += present * (1 - view @ mean_direction.astype(view.dtype) / lengths)
        views += present
    return distance / np.maximum(views, 1)


def lus(candidates: Candidates, ask: Ask) -> Array:
    return np.lexsort((np.abs(candidates.margins), least_disagreement(candidates, ask.seed)))


def mdc(candidates: Candidates, ask: Ask) -> Array:
    return np.argsort(-diversity(candidates), kind="stable")


def lus_mdc(candidates: Candidates, ask: Ask) -> Array:
    shortlist, rest = np.split(lus(candidates, ask), [ask.widen * ask.count])
    return np.r_[shortlist[mdc(candidates.subset(shortlist), ask)], rest]


def entropy(candidates: Candidates, ask: Ask) -> Array:
    """With two classes, the highest entropy is the smallest margin."""
    return np.argsort(np.abs(candidates.margins), kind="stable")


def clue(candidates: Candidates, ask: Ask) -> Array:
    """Prabhu et al. 2021: the story nearest each centre of an entropy-weighted k-means."""
    weights = entr(candidates.p_fake) + entr(1 - candidates.p_fake) + 1e-9
    return _ahead_of(_cluster_leaders(candidates, weights, ask), entropy(candidates, ask))


def entropy_kmeans(candidates: Candidates, ask: Ask) -> Array:
    """One story from each cluster of the least certain."""
    ranking = entropy(candidates, ask)
    shortlist = ranking[: ask.widen * ask.count]
    return _ahead_of(shortlist[_cluster_leaders(candidates.subset(shortlist), np.ones(len(shortlist)), ask)], ranking)


def random(candidates: Candidates, ask: Ask) -> Array:
    return np.random.default_rng(ask.seed).permutation(len(candidates))


SELECTORS: dict[str, Callable[[Candidates, Ask], Array]] = {
    "lus-mdc": lus_mdc,
    "lus": lus,
    "mdc": mdc,
    "entropy": entropy,
    "entropy-kmeans": entropy_kmeans,
    "clue": clue,
    "random": random,
}
DEFAULT_SELECTOR = "entropy"


def _cluster_leaders(candidates: Candidates, weights: Array, ask: Ask) -> Array:
    from sklearn.cluster import KMeans

    points = np.hstack([view / _lengths(view)[:, None] for view in candidates.views])
    with warnings.catch_warnings(action="ignore"):  # Copies can leave fewer distinct points than clusters.
        means = KMeans(min(ask.count, len(points)), max_iter=30, tol=0, random_state=ask.seed).fit(
            points, sample_weight=weights
        )
    nearest = np.zeros(0, int)
    for distances in means.transform(points).T:
        distances[nearest] = np.inf
        nearest = np.append(nearest, distances.argmin())
    return nearest[np.argsort(np.abs(candidates.margins[nearest]), kind="stable")]


def _ahead_of(leaders: Array, ranking: Array) -> Array:
    return np.array(list(dict.fromkeys([*leaders.tolist(), *ranking.tolist()])), int)


def _lengths(vectors: Array) -> Array:
    return np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)
