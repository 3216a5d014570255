"""Training detectors and scoring stories with them."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.project.base import ProjectBase, to_pandas
from graphfnd.records import DEFAULT_TASK, FAKE, REAL, moment
from graphfnd.store import runs, verdicts

if TYPE_CHECKING:
    import pandas as pd

    from graphfnd.detect.base import Goal
    from graphfnd.detect.models import SavedModel
    from graphfnd.graph import Array, Graph


@dataclass(frozen=True)
class TrainReport:
    model: str
    figures: "pd.DataFrame"  # a row for each domain, of the validation and the held-out stories
    notes: list[str]


class Modelling(ProjectBase):
    def train(
        self,
        model: str = "fusion",
        *,
        target: str | None = None,
        seed: int = 0,
        holdout: float = 0.0,
        task: str = DEFAULT_TASK,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        source: str | None = None,
        pool: str | None = None,
        params: Mapping[str, Any] | None = None,
        as_of: str | None = None,
    ) -> TrainReport:
        """Train on the labelled stories, less a `holdout` share, and make the model current.

        `source` narrows the stories to learn from, and `pool` the unlabelled stories of the `target`
        domain to adapt to. Each is a pool's name or read-only Cypher, and takes `params`.
        """
        import numpy as np

        from graphfnd.analysis.pools import pool_rows
        from graphfnd.detect.base import Goal, require_labels
        from graphfnd.evaluate.splits import split_off

        if not 0 <= holdout < 1:
            raise InputError(f"The holdout is a share from 0 up to 1, not {holdout}. Try 0.2.")
        if pool and not target:
            raise InputError("A pool is what a model adapts to. Add --target DOMAIN.")
        graph = self.graph(task, as_of)
        require_labels(graph)
        in_target = graph.in_domain(target) if target else np.zeros(0, int)
        usable, unlabelled = graph.labelled, None
        if source or pool:
            with self.store.reading() as session:
                from_source, unlabelled = pool_rows(session, graph, [source, pool], target, params or {})
            usable = usable if from_source is None else np.intersect1d(usable, np.union1d(from_source, in_target))
        kept, held_out = split_off(graph, usable, holdout, seed)
        chosen = self.settings_for(model, preset, settings)
        saved = self.fit_and_save(model, chosen, graph, kept, held_out, Goal(seed, target, unlabelled), task)
        self.saved_models.make_current(saved.name)
        return TrainReport(saved.name, to_pandas(pl.DataFrame(saved.card.figures)), saved.card.notes)

    def retrain(self, target: str | None = None) -> TrainReport:
        """Train as the current model was trained, on today's labels."""
        card = self.saved_models.get().card
        return self.train(card.detector, target=target, seed=card.seed, task=card.task, settings=card.settings)

    def detect(
        self, domain: str | None = None, *, model: str | None = None, as_of: str | None = None
    ) -> "pd.DataFrame":
        """Score the unlabelled and held-out stories, highest first. Scores are stored unless `as_of` is given."""
        run, saved = runs.Run("detect"), self.saved_models.get(model)
        keys = self.unchecked(saved, domain)["key"].to_list()
        if as_of is not None:
            graph = self.graph(as_of=as_of)
            begun = set(graph.keys_of(graph.begun_by(moment(as_of))))
            scores = self.score_in(graph, [key for key in keys if key in begun], saved)
        else:
            scores = self.score_in(self.graph_around(keys), keys, saved)
            with self.store.writing() as session:
                run.save(session, {"scored": scores.height}, model=saved.name)
                runs.add_scores(session, scores.with_columns(run=pl.lit(run.key)))
        return to_pandas(scores.drop("story", "engagements").with_columns(model=pl.lit(saved.name)))

    def models(self) -> "pd.DataFrame":
        """The saved models, latest first, with their validation figures over all domains."""
        current = self.saved_models.current_name()
        rows = []
        for name in reversed(self.saved_models.names()):
            card = self.saved_models.card(name)
            overall = card.figures[0]
            rows.append(
                {"model": name, "current": name == current, "detector": card.detector, "target": card.target}
                | {"labels": sum(card.labels.values())}
                | {figure: overall[figure] for figure in ("macro_f1", "auc", "calibration_error")}
            )
        return to_pandas(pl.DataFrame(rows, infer_schema_length=None))

    def rollback(self, model: str | None = None) -> str:
        """Make the previous model current again, or the one named. Returns its name."""
        if model is None:
            return self.saved_models.roll_back()
        self.saved_models.make_current(model)
        return model

    def settings_for(self, model: str, preset: str | None, changes: Mapping[str, Any] | None) -> Any:
        from graphfnd.detect.registry import settings_for

        own_encoder = {"encoder": self.settings.encoder} if self.settings.encoder and not preset else {}
        return settings_for(model, preset, {**own_encoder, **(changes or {})})

    def fit_and_save(
        self,
        model: str,
        settings: Any,
        graph: "Graph",
        kept: "Array",
        held_out: "Array",
        goal: "Goal",
        task: str,
    ) -> "SavedModel":
        import msgspec

        from graphfnd.detect.base import require_labels
        from graphfnd.detect.models import Card
        from graphfnd.detect.registry import detector_class
        from graphfnd.evaluate.metrics import by_domain

        with self.store.reading() as session:
            verdict_count = verdicts.read(session)["by"].count()
        visible = graph.labelled_only(kept)
        require_labels(visible)
        detector, validation = detector_class(model).fit(visible, settings, goal, self.encoders)
        parts = {
            "validation": validation,
            "holdout": (held_out, detector.score(visible, held_out, self.encoders)),
        }
        card = Card(
            detector=model,
            settings=msgspec.to_builtins(settings),
            task=task,
            seed=goal.seed,
            target=goal.target,
            trained_at=time.time(),
            labels=dict(Counter(graph.domains[kept].tolist())),
            verdicts=verdict_count,
            figures=[{"split": name} | row for name, scored in parts.items() for row in by_domain(graph, *scored)],
            notes=list(detector.notes),
            held_out=graph.keys_of(held_out),
        )
        return self.saved_models.save(f"{runs.stamp()}-{model}", card, detector)

    def unchecked(self, model: "SavedModel", domain: str | None = None) -> pl.DataFrame:
        """The stories that have no label or were held out, with their latest scores."""
        with self.store.reading() as session:
            stories = session.read("read/score-status")
            if domain is not None:
                require_known("domain", domain, session.read("read/domains")["name"].to_list())
                stories = stories.filter(pl.col("domain") == domain)
            if model.card.task != DEFAULT_TASK:
                standing = verdicts.standing(verdicts.read(session), model.card.task)
                stories = stories.drop("label").join(standing, left_on="key", right_on="story", how="left")
        is_labelled = pl.col("label").is_in([FAKE, REAL]).fill_null(False)
        return stories.filter(~is_labelled | pl.col("key").is_in(model.card.held_out))

    def score_in(self, graph: "Graph", keys: Sequence[str], model: "SavedModel") -> pl.DataFrame:
        from graphfnd.detect.scoring import score_table

        return score_table(graph, graph.rows_of(keys), model, self.encoders)
