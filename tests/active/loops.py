"""The selectors as plain loops."""

import numpy as np
from sklearn.cluster import KMeans

from graphfnd.active import selectors
from graphfnd.active.candidates import Candidates


def made_up_candidates(count, width=12, seed=0):
    """Three experts, of which the last two apply to only some stories."""
    random = np.random.default_rng(seed)
    has_picture = (random.random(count) < 0.7).astype(np.float32)
    layers = []
    for share in (np.ones(count, np.float32), has_picture, has_picture):
        hidden = random.standard_normal((count, width), np.float32).clip(0)
        layers.append(
            (hidden, random.standard_normal((2, width), np.float32) / width**0.5, np.zeros(2, np.float32), share)
        )
    return Candidates.from_layers(layers)


def least_disagreement(candidates, seed):
    predicted, least = candidates.margins > 0, np.ones(len(candidates))
    for level, sigma in enumerate(selectors.SIGMAS):
        random, unchanged = np.random.default_rng([seed, level]), 0
        for _ in range(selectors.MOST_DRAWS):
            noise = random.standard_normal(len(candidates.weights), np.float32) * np.float32(np.sqrt(2) * sigma)
            flips = (candidates.inputs @ (candidates.weights + noise) > 0) != predicted
            lower = np.where(flips, np.minimum(least, flips.mean()), least)
            unchanged, least = unchanged + 1 if (lower == least).all() else 0, lower
            if unchanged == selectors.PATIENCE:
                break
    return least


def diversity(candidates):
    units = [view[view.any(1)] / np.linalg.norm(view[view.any(1)], axis=1, keepdims=True) for view in candidates.views]
    distances = []
    for row in range(len(candidates)):
        own = [(view[row], others) for view, others in zip(candidates.views, units, strict=True) if view[row].any()]
        distances.append(np.mean([np.mean(1 - others @ vector / np.linalg.norm(vector)) for vector, others in own]))
    return np.array(distances)


def lus(candidates, ask):
    least = least_disagreement(candidates, ask.seed)
    return sorted(range(len(candidates)), key=lambda row: (least[row], abs(candidates.margins[row])))


def mdc(candidates, ask):
    distances = diversity(candidates)
    return sorted(range(len(candidates)), key=lambda row: -distances[row])


def lus_mdc(candidates, ask):
    shortlist = lus(candidates, ask)[: ask.widen * ask.count]
    return [shortlist[place] for place in mdc(candidates.subset(np.array(shortlist)), ask)]


def _entropies(candidates):
    return [-p * np.log(p) - (1 - p) * np.log(1 - p) for p in candidates.p_fake]


def entropy(candidates, ask):
    entropies = _entropies(candidates)
    return sorted(range(len(candidates)), key=lambda row: -entropies[row])


def clue(candidates, ask):
    points = np.array(
        [
            np.concatenate([view[row] / (np.linalg.norm(view[row]) or 1) for view in candidates.views])
            for row in range(len(candidates))
        ]
    )
    means = KMeans(ask.count, max_iter=30, tol=0, random_state=ask.seed).fit(
        points, sample_weight=_entropies(candidates)
    )
    chosen = []
    for centre in means.cluster_centers_:
        free = [row for row in range(len(points)) if row not in chosen]
        chosen.append(min(free, key=lambda row: np.linalg.norm(points[row] - centre)))
    return chosen
