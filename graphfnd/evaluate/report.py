"""An evaluation as one HTML file, and an experiment's accuracy against its budget."""

from pathlib import Path

import numpy as np
import polars as pl

from graphfnd import pages
from graphfnd.evaluate.metrics import CALIBRATION_BINS
from graphfnd.files import write_text


def write_report(
    path: Path,
    protocol: str,
    figures: pl.DataFrame,
    tests: pl.DataFrame,
    predictions: pl.DataFrame,
    notes: list[str],
) -> None:
    html = pages.render(
        "evaluation.html",
        protocol=protocol,
        seeds=predictions["seed"].n_unique(),
        domains={str(domain): rows.to_dicts() for (domain,), rows in figures.group_by("domain", maintain_order=True)},
        tests=tests.to_dicts(),
        notes=notes,
        plots=_curves(predictions),
    )
    write_text(path, html)


def write_budget_plot(path: Path, points: pl.DataFrame, budget: float) -> None:
    plot = pages.figure(7, 4.2)
    axes = plot.subplots()
    means = points.group_by("strategy", "round", "seed").agg(pl.mean("accuracy")).group_by("strategy", "round")
    summary = means.agg(pl.mean("accuracy"), spread=pl.std("accuracy").fill_null(0)).sort("strategy", "round")
    for (strategy,), line in summary.group_by("strategy", maintain_order=True):
        spent = np.linspace(0, 100 * budget, line.height)
        accuracy, spread = (100 * line[name].to_numpy() for name in ("accuracy", "spread"))
        axes.plot(spent, accuracy, marker="o", markersize=3, label=strategy)
        axes.fill_between(spent, accuracy - spread, accuracy + spread, alpha=0.1)
    axes.set(xlabel="Target pool labelled (%)", ylabel="Mean accuracy (%), ± s.d. over seeds")
    axes.legend(frameon=False)
    write_text(path, pages.svg(plot))


def _curves(predictions: pl.DataFrame) -> str:
    from sklearn.metrics import precision_recall_curve, roc_curve

    plot = pages.figure(11, 3.6)
    roc, precision, reliability = plot.subplots(1, 3)
    for (model,), own in predictions.filter(pl.col("model") != "majority").group_by("model", maintain_order=True):
        if own["label"].n_unique() == 2:
            roc.plot(*roc_curve(own["label"], own["p_fake"])[:2], label=model)
            precision.plot(*precision_recall_curve(own["label"], own["p_fake"], drop_intermediate=True)[1::-1])
        bins = (
            own.group_by(bin=(pl.col("p_fake") * CALIBRATION_BINS).floor()).agg(pl.mean("p_fake", "label")).sort("bin")
        )
        reliability.plot(bins["p_fake"], bins["label"], marker="o", markersize=3)
    reliability.plot([0, 1], [0, 1], color="grey", linestyle=":")
    roc.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
    precision.set(title="Precision and recall of fake", xlabel="Recall", ylabel="Precision")
    reliability.set(title="Calibration", xlabel="Score", ylabel="Share that was fake")
    if roc.lines:
        roc.legend(frameon=False)
    return pages.inline(plot)
