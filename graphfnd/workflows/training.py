"""Making a model from a recipe, and again from the same one."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import polars as pl

from graphfnd.analysis.pools import pool_rows
from graphfnd.detect import registry
from graphfnd.detect.base import LEAST_LABELS, LEAST_PER_CLASS, Goal, require_labels
from graphfnd.detect.cards import Card, Recipe
from graphfnd.detect.models import SavedModel
from graphfnd.errors import InputError
from graphfnd.evaluate.giveaways import giveaways
from graphfnd.evaluate.metrics import by_domain
from graphfnd.evaluate.splits import copy_groups, split_off
from graphfnd.records import DEFAULT_TASK, FAKE, REAL, to_pandas
from graphfnd.results import TrainReport
from graphfnd.store import runs, verdicts
from graphfnd.store.tombstones import barred
from graphfnd.workflows.erasing import scrub_models
from graphfnd.workspace import Workspace


def settings_for(space: Workspace, model: str, preset: str | None, changes: Mapping[str, Any] | None) -> dict[str, Any]:
    own_encoder = {"encoder": space.settings.encoder} if space.settings.encoder and not preset else {}
    return msgspec.to_builtins(registry.settings_for(model, preset, {**own_encoder, **(changes or {})}))


def train(space: Workspace, recipe: Recipe) -> TrainReport:
    model = _fit(space, recipe)
    space.models.make_current(model.name)
    return TrainReport(model.name, to_pandas(pl.DataFrame(model.card.figures)), model.card.notes)


def retrain(space: Workspace) -> TrainReport:
    """The first model is the default one."""
    if model := space.models.find():
        return train(space, model.card.recipe)
    return train(space, Recipe("fusion", settings_for(space, "fusion", None, None), DEFAULT_TASK, 0))


def retrain_if_better(space: Workspace, after: int) -> str | None:
    """Once there are `after` new labels. Returns what happened, in a sentence; None if it is not yet time."""
    if (current := space.models.find()) is None:
        return _train_first(space, after)
    recipe = current.card.recipe
    with space.store.reading() as session:
        labels = verdicts.labels(session, recipe.task).drop_nulls("label")
    # Counted from the latest attempt, so that a model that lost is not trained again on every run.
    if (labels["since"] > max(model.card.trained_at for model in space.models.all())).sum() < after:
        return None
    # Half of the labels that the current model has never seen judge both models.
    graph, unseen = space.graph(recipe.task), labels.filter(pl.col("since") > current.card.trained_at)
    judging = split_off(graph, np.intersect1d(graph.rows_of(unseen["story"]), graph.labelled), 0.5, recipe.seed)[1]
    if not len(judging):
        return None
    challenger = _fit(space, recipe, graph.keys_of(judging))
    old, new = (
        np.square(model.detector.score(graph, judging, space.encoders) - graph.labels[judging]).mean()
        for model in (current, challenger)
    )
    if new <= old:
        space.models.make_current(challenger.name)
    outcome = "is now current" if new <= old else "was not made current"
    judged = f"Brier score {new:.3f} against {old:.3f} on {len(judging)} held-back verdicts."
    return " ".join([f"{challenger.name} {outcome}:", judged, *challenger.card.notes])


def _train_first(space: Workspace, after: int) -> str | None:
    with space.store.reading() as session:
        labels = verdicts.labels(session, DEFAULT_TASK)["label"].to_list()
    fake, real = labels.count(FAKE), labels.count(REAL)
    if fake + real < max(after, LEAST_LABELS) or min(fake, real) < LEAST_PER_CLASS:
        return None
    return f"{retrain(space).model} is the first model, from {fake + real:,} labels."


def _fit(space: Workspace, recipe: Recipe, held_back: Sequence[str] = ()) -> SavedModel:
    """It learns from no story in `held_back`, nor from a copy of one."""
    if not 0 <= recipe.holdout < 1:
        raise InputError(f"The holdout is a share from 0 up to 1, not {recipe.holdout}. Try 0.2.")
    if recipe.pool and not recipe.target:
        raise InputError("A pool is what a model adapts to. Add --target DOMAIN.")
    began, graph = time.time(), space.graph(recipe.task, recipe.as_of)
    require_labels(graph)
    in_target = graph.in_domain(recipe.target) if recipe.target else np.zeros(0, int)
    with space.store.reading(unbounded=bool(recipe.source or recipe.pool)) as session:
        source, pool = pool_rows(session, graph, [recipe.source, recipe.pool], recipe.target, recipe.params)
        judged = verdicts.labels(session, recipe.task).filter(
            pl.col("by").is_not_null(), pl.col("label").is_in([FAKE, REAL])
        )
    usable = graph.labelled if source is None else np.intersect1d(graph.labelled, np.union1d(source, in_target))
    kept, held_out = split_off(graph, usable, recipe.holdout, recipe.seed)
    groups = graph.remember("copies", copy_groups)
    kept = kept[~np.isin(groups[kept], groups[graph.rows_of(held_back)])]
    require_labels(visible := graph.labelled_only(kept))

    settings, goal = (
        registry.settings_for(recipe.detector, None, recipe.settings),
        Goal(recipe.seed, recipe.target, pool),
    )
    detector, validation = registry.detector_class(recipe.detector).fit(visible, settings, goal, space.encoders)
    parts = {"validation": validation, "holdout": (held_out, detector.score(visible, held_out, space.encoders))}
    notes = [*detector.notes, *giveaways(visible)]
    if unused := len(np.setdiff1d(graph.rows_of(judged["story"]), usable)):
        notes.append(f"--source or --as-of left out {unused:,} of people's verdicts. Train without it to use them.")
    card = Card(
        recipe=recipe,
        trained_at=began,
        labels=dict(Counter(graph.domains[kept].tolist())),
        figures=[
            {"split": name} | row for name, scored in parts.items() if scored for row in by_domain(graph, *scored)
        ],
        notes=notes,
        held_out=graph.keys_of(held_out),
    )
    space.models.save(name := f"{runs.stamp()}-{recipe.detector}", card, detector)
    with space.store.reading() as session:  # Something may have been forgotten since the graph was read.
        tombstones = session.tombstones()
    scrub_models(
        space, [name], barred("user", graph.users["key"], tombstones), barred("story", graph.stories["key"], tombstones)
    )
    return space.models.get(name)
