"""Training again once enough new verdicts have come in, and keeping the result only if it is no worse."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from graphfnd.detect.base import Goal
from graphfnd.detect.models import SavedModel
from graphfnd.evaluate.splits import copy_groups, split_off
from graphfnd.store import verdicts

if TYPE_CHECKING:
    from graphfnd.project import Project


def retrain(project: "Project", after: int) -> str | None:
    """What happened, in a sentence; None if it is not yet time."""
    models = project.saved_models
    current = models.get()
    with project.store.reading() as session:
        by_people = verdicts.read(session).filter(pl.col("by").is_not_null())
    # Counted from the latest attempt, so that a model that lost is not trained again on every run.
    if by_people.height - max(models.card(name).verdicts for name in models.names()) < after:
        return None

    card = current.card
    graph = project.graph(card.task)
    # Half of the verdicts that the current model has never seen judge both models.
    fresh = np.intersect1d(graph.rows_of(by_people.filter(pl.col("at") > card.trained_at)["story"]), graph.labelled)
    held_back = split_off(graph, fresh, 0.5, card.seed)[1]
    if not len(held_back):
        return None
    groups = copy_groups(graph)
    kept = graph.labelled[~np.isin(groups[graph.labelled], groups[held_back])]
    settings = project.settings_for(card.detector, None, card.settings)
    challenger = project.fit_and_save(
        card.detector, settings, graph, kept, held_back, Goal(card.seed, card.target), card.task
    )

    def brier(model: SavedModel) -> float:
        return float(
            np.square(model.detector.score(graph, held_back, project.encoders) - graph.labels[held_back]).mean()
        )

    old, new = brier(current), brier(challenger)
    if new <= old:
        models.make_current(challenger.name)
    outcome = "is now current" if new <= old else "was not made current"
    return (
        f"{challenger.name} {outcome}: Brier score {new:.3f} against {old:.3f} on {len(held_back)} held-back verdicts."
    )
