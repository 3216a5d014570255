"""Intervals and paired tests from a table of test predictions: model, seed, row, label, domain, p_fake."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from graphfnd.evaluate.metrics import Ranked, domain_masks
from graphfnd.graph import Array

RESAMPLES = 500
PERMUTATIONS = 2000


def figures(predictions: pl.DataFrame, groups: Array, k: int) -> pl.DataFrame:
    """Each figure is the mean over seeds of its value on all test stories. Its 95% interval comes from
    resampling the stories, with copies moving together."""
    rows = []
    for model, domain, labels, stories, scores in _by_model_and_domain(predictions):
        ranked = [Ranked(labels, p_fake, k) for p_fake in scores]
        by_seed = [ranking.measure(np.ones(len(labels))) for ranking in ranked]
        names, values = list(by_seed[0]), np.array([list(measured.values()) for measured in by_seed])
        group = _renumbered(groups[stories])
        random, count = np.random.default_rng(0), group.max() + 1
        resampled = []
        for _ in range(RESAMPLES):
            weights = np.bincount(random.integers(0, count, count), minlength=count)[group]
            resampled.append(np.mean([list(ranking.measure(weights).values()) for ranking in ranked], axis=0))
        row: dict[str, Any] = {"model": model, "domain": domain, "stories": len(labels)}
        for name, value, sample in zip(names, values.mean(0), np.array(resampled).T, strict=True):
            low, high = np.quantile(sample[~np.isnan(sample)], [0.025, 0.975]) if value == value else (value, value)
            row |= {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
        rows.append(row | {"macro_f1_seed_sd": float(values[:, 0].std(ddof=1)) if len(values) > 1 else None})
    return pl.DataFrame(rows)


def paired_tests(predictions: pl.DataFrame, groups: Array) -> pl.DataFrame:
    """The first model's macro-F1 against each other's. The p-value is from a two-sided permutation test
    that swaps the two models' answers on a story and its copies."""
    parts = list(_by_model_and_domain(predictions))
    first = {domain: scores > 0.5 for model, domain, _, _, scores in parts if model == parts[0][0]}
    rows = []
    for model, domain, labels, stories, scores in parts:
        if model == parts[0][0]:
            continue
        ours, theirs = first[domain], scores > 0.5
        differs = (ours != theirs).any(0)
        group = _renumbered(groups[stories][differs])
        swaps = np.random.default_rng(0).random((PERMUTATIONS, len(set(group)))) < 0.5
        swaps = np.vstack([np.zeros(swaps.shape[1], bool), swaps])[:, group].astype(np.float32)
        moved = (theirs.astype(np.float32) - ours)[:, differs].T
        gained = (
            swaps @ moved,
            swaps @ (moved * labels[differs, None]),
        )  # flags and hits, by permutation and seed
        gaps = (_macro_f1(labels, ours, *gained) - _macro_f1(labels, theirs, -gained[0], -gained[1])).mean(1)
        p_value = np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-9)
        rows.append(
            {
                "model": parts[0][0],
                "against": model,
                "domain": domain,
                "macro_f1_gain": gaps[0],
                "p_value": p_value,
            }
        )
    return pl.DataFrame(rows)


def _macro_f1(labels: Array, flags: Array, more_flags: Array, more_hits: Array) -> Array:
    flagged, hits = flags.sum(1) + more_flags, flags @ labels.astype(float) + more_hits
    wrong = flagged + labels.sum(dtype=int) - 2 * hits
    passed = len(labels) - hits - wrong
    return hits / np.maximum(2 * hits + wrong, 1) + passed / np.maximum(2 * passed + wrong, 1)


def _by_model_and_domain(predictions: pl.DataFrame) -> Iterator[tuple[str, str, Array, Array, Array]]:
    """Model, domain, labels, story rows, and seeds × stories scores."""
    for (model,), own in predictions.group_by("model", maintain_order=True):
        seeds = [part.sort("row") for _, part in own.group_by("seed", maintain_order=True)]
        labels, stories = seeds[0]["label"].to_numpy(), seeds[0]["row"].to_numpy()
        scores = np.stack([part["p_fake"].to_numpy() for part in seeds])
        for domain, mask in domain_masks(seeds[0]["domain"].to_numpy()).items():
            yield str(model), domain, labels[mask], stories[mask], scores[:, mask]


def _renumbered(groups: Array) -> Array:
    return np.unique(groups, return_inverse=True)[1]
