"""Figures of merit for probabilities of being fake. All are shares between 0 and 1."""

from typing import Any

import numpy as np

from graphfnd.graph import Array, Graph

TOP_K = 20
CALIBRATION_BINS = 10
ALL_DOMAINS = "(all)"


def measure(labels: Array, p_fake: Array, k: int = TOP_K) -> dict[str, float]:
    return Ranked(labels, p_fake, k).measure(np.ones(len(labels)))


def domain_masks(domains: Array) -> dict[str, Array]:
    """All stories first, then each domain if there are several."""
    names = sorted(set(domains.tolist()))
    masks = {name or "(none)": domains == name for name in names}
    return {ALL_DOMAINS: np.ones(len(domains), bool)} | masks if len(names) > 1 else masks


def by_domain(graph: Graph, rows: Array, p_fake: Array) -> list[dict[str, Any]]:
    return [
        {"domain": name, "stories": int(mask.sum())} | measure(graph.labels[rows[mask]], p_fake[mask])
        for name, mask in domain_masks(graph.domains[rows]).items()
    ]


class Ranked:
    """Scores sorted once, to be measured under many weightings."""

    def __init__(self, labels: Array, p_fake: Array, k: int = TOP_K) -> None:
        self._is_fake, self._k = labels == 1, k
        levels, self._level = np.unique(-p_fake, return_inverse=True)
        self._p = -levels  # distinct scores, highest first

    def measure(self, weights: Array) -> dict[str, float]:
        """`weights` counts each story that many times, which is how a bootstrap resamples."""
        fake, real = (
            np.bincount(self._level, weights * kind, len(self._p)) for kind in (self._is_fake, ~self._is_fake)
        )
        both, flagged = fake + real, self._p > 0.5
        figures = {"accuracy": _ratio(fake[flagged].sum() + real[~flagged].sum(), both.sum())}
        for name, truth, said in (("fake", fake, flagged), ("real", real, ~flagged)):
            hits = truth[said].sum()
            figures[f"{name}_precision"] = _ratio(hits, both[said].sum())
            figures[f"{name}_recall"] = _ratio(hits, truth.sum())
            figures[f"{name}_f1"] = _ratio(2 * hits, both[said].sum() + truth.sum())

        pairs = fake.sum() * real.sum()
        bins = np.minimum(self._p * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        # Stories tied at the k-th place count in proportion, so that no row order decides.
        taken = np.clip(self._k - (both.cumsum() - both), 0, both)
        return {
            "macro_f1": (figures["fake_f1"] + figures["real_f1"]) / 2,
            "auc": float(real @ (fake.cumsum() - fake / 2) / pairs) if pairs else float("nan"),
            **figures,
            "calibration_error": _ratio(np.abs(np.bincount(bins, both * self._p - fake)).sum(), both.sum()),
            "precision_at_k": _ratio(taken @ (fake / np.maximum(both, 1e-12)), taken.sum()),
        }


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
