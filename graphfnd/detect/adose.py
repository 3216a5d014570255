"""ADOSE's network as a detector. With no label in the target domain it is ADOSE-UDA."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from graphfnd.active import training
from graphfnd.active.candidates import Candidates
from graphfnd.active.inputs import Backbones, Inputs
from graphfnd.active.mefn import Mefn
from graphfnd.active.settings import PRESETS, AdoseSettings
from graphfnd.detect.base import Detector, Goal, Learner, State, Validation
from graphfnd.encode.encoders import Encoders
from graphfnd.evaluate.splits import split_off
from graphfnd.graph import Array, Graph
from graphfnd.neural import load_weights, pick_device, weights_of

_VALIDATION_SHARE = 0.1
# Below this, each of the target's labels is worth more for learning than for measuring.
_TARGET_LABELS_TO_SPARE = 200


@dataclass
class AdoseDetector(Detector):
    Settings = AdoseSettings
    presets = PRESETS

    settings: AdoseSettings
    backbones: Backbones
    network: Mefn
    shape: list[int]  # the widths of the text and picture features, and the number of domains

    @classmethod
    def fit(cls, graph: Graph, settings: AdoseSettings, goal: Goal, encoders: Encoders) -> tuple[Self, Validation]:
        """The schedule is fixed, so the validation stories only measure."""
        in_target = graph.domains[graph.labelled] == goal.target
        spare = (
            graph.labelled
            if in_target.sum() >= _TARGET_LABELS_TO_SPARE or in_target.all()
            else graph.labelled[~in_target]
        )
        validation = split_off(graph, spare, _VALIDATION_SHARE, goal.seed)[1]
        visible = graph.labelled_only(np.setdiff1d(graph.labelled, validation))
        learner = AdoseLearner.start(visible, settings, goal, encoders, validation)
        learner.learn(visible, last=True)
        network = learner.trainer.averaged
        detector = cls(settings, learner.backbones, network, [*learner.inputs.widths, len(learner.trainer.domains)])
        return detector, Validation(validation, learner.candidates(validation).p_fake)

    @classmethod
    def learner(cls, graph: Graph, settings: Any, goal: Goal, encoders: Encoders, asked: Array) -> Learner:
        return AdoseLearner.start(graph, settings, goal, encoders, asked)

    def candidates(self, graph: Graph, rows: Array, encoders: Encoders) -> Candidates:
        network = self.network.to(pick_device(encoders.device))
        return training.candidates(network, self.backbones(graph, np.unique(rows), encoders), rows)

    def state(self) -> State:
        return State({"shape": self.shape}, self.backbones.arrays | weights_of(self.network, "mefn."))

    @classmethod
    def restore(cls, settings: Any, state: State) -> Self:
        text_width, picture_width, domains = shape = state.facts["shape"]
        network = Mefn(text_width, picture_width, domains, settings)
        load_weights(network, state.arrays, "mefn.")
        own = {name: array for name, array in state.arrays.items() if not name.startswith("mefn.")}
        return cls(settings, Backbones(settings, own), network, shape)


@dataclass
class AdoseLearner(Learner):
    """Goes on from where it was after each round, as the paper does."""

    backbones: Backbones
    inputs: Inputs
    pool: Array
    trainer: training.Trainer

    @classmethod
    def start(cls, graph: Graph, settings: AdoseSettings, goal: Goal, encoders: Encoders, asked: Array) -> Self:
        pool = np.flatnonzero(graph.domains == goal.target) if goal.pool is None else goal.pool
        pool = np.setdiff1d(pool, asked)
        seen = np.union1d(graph.labelled, pool)
        backbones = Backbones(settings).fit(graph, graph.shuffled(seen, goal.seed), encoders)
        inputs = backbones(graph, np.union1d(seen, asked), encoders)
        domains = sorted(set(graph.domains[seen].tolist()))
        trainer = training.Trainer.start(inputs, domains, settings, goal.seed, pick_device(encoders.device))
        trainer.train(graph, inputs, pool, settings.first_epochs)
        return cls(backbones, inputs, pool, trainer)

    def learn(self, graph: Graph, last: bool) -> None:
        settings = self.backbones.settings
        self.trainer.train(graph, self.inputs, self.pool, settings.last_epochs if last else settings.round_epochs)

    def candidates(self, rows: Array) -> Candidates:
        return training.candidates(self.trainer.averaged, self.inputs, rows)

    def fork(self) -> Self:
        return type(self)(self.backbones, self.inputs, self.pool, copy.deepcopy(self.trainer))
