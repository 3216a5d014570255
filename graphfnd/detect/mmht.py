"""MMHT and its variants as a detector."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
import torch

from graphfnd.active.candidates import Candidates
from graphfnd.detect.base import DOMAINS, Detector, Goal, State, Validation, require_both_classes
from graphfnd.encode import transformer
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.pretrained import TextModel
from graphfnd.encode.sentences import first_sentences
from graphfnd.evaluate.splits import split_off
from graphfnd.gnn.mmht import Inputs, Mmht
from graphfnd.gnn.sampler import EngagementSampler
from graphfnd.gnn.sentences import Sentences
from graphfnd.gnn.settings import PRESETS, MmhtSettings
from graphfnd.graph import Array, Graph
from graphfnd.neural import load_weights, pick_device, seeded, weights_of

_VALIDATION_SHARE = 0.125
# On fewer stories than this a network depends much on its seed, so several are averaged.
_STORIES_FOR_ONE_MEMBER = 1500
_MOST_OWN_PARTS = 12


@dataclass
class MmhtDetector(Detector):
    Settings = MmhtSettings
    presets = PRESETS

    settings: MmhtSettings
    text_model: TextModel
    networks: list[Mmht]
    domains: list[list[str]]  # those each network was trained on; MMHT-SG has a network for each

    @classmethod
    def fit(cls, graph: Graph, settings: MmhtSettings, goal: Goal, encoders: Encoders) -> tuple[Self, Validation]:
        train, validation = split_off(graph, graph.labelled, _VALIDATION_SHARE, goal.seed)
        detector = cls(settings, _text_model(graph, train, settings, goal.seed, encoders), [], [])
        inputs, device = detector.inputs(graph, graph.labelled, encoders), pick_device(encoders.device)
        transformer.unload()
        names = sorted(set(graph.domains[train].tolist()))
        for domains in [[name] for name in names] if settings.variant == "mmht-sg" else [names]:
            own, own_validation = (rows[np.isin(graph.domains[rows], domains)] for rows in (train, validation))
            own_validation = own_validation if len(own_validation) else validation
            require_both_classes(graph, own)
            with seeded(goal.seed, device):
                for _ in range(np.clip(_STORIES_FOR_ONE_MEMBER // len(train), 1, settings.members)):
                    network = Mmht(inputs.sentences.vectors.shape[1], len(domains), _largest(graph, own), settings).to(
                        device
                    )
                    network.fit(graph, inputs, own, own_validation)
                    detector.networks.append(network)
                    detector.domains.append(domains)
        return detector, Validation(validation, detector._candidates(graph, validation, inputs).p_fake)

    def candidates(self, graph: Graph, rows: Array, encoders: Encoders) -> Candidates:
        for network in self.networks:
            network.to(pick_device(encoders.device))
        return self._candidates(graph, rows, self.inputs(graph, rows, encoders))

    def inputs(self, graph: Graph, rows: Array, encoders: Encoders) -> Inputs:
        settings, sampler, needed = self.settings, None, np.unique(rows)
        if settings.uses_sharers:
            allowed = _single_domain_users(graph) if settings.variant == "mmht-sg" else None
            sampler = EngagementSampler(graph, rows, settings, allowed)
            needed = np.union1d(rows, sampler.reached)
        sentences = Sentences.encode(graph, needed, settings.sentences, self.text_model, encoders)
        return Inputs(sentences, graph.domains, sampler, needed)

    def state(self) -> State:
        arrays = {f"encoder.{name}": array for name, array in self.text_model.tuned.items()}
        for number, network in enumerate(self.networks):
            arrays |= weights_of(network, f"{number}.")
        return State({DOMAINS: self.domains, "own": {DOMAINS: self.networks[0].own_domains}}, arrays)

    @classmethod
    def restore(cls, settings: Any, state: State) -> Self:
        tuned = {
            name.removeprefix("encoder."): array for name, array in state.arrays.items() if name.startswith("encoder.")
        }
        width, networks = len(state.arrays["0.sentence_scale.mean"]), []
        # A model of format 1 has no parts for its domains, and erases nothing.
        own = state.facts.get("own", {DOMAINS: []})[DOMAINS]
        for number, domains in enumerate(state.facts[DOMAINS]):
            networks.append(network := Mmht(width, len(domains), own, settings))
            blank = {name: array for name, array in weights_of(network, f"{number}.").items() if "erased" in name}
            load_weights(network, blank | state.arrays, f"{number}.")
        return cls(settings, TextModel(settings.encoder, settings.tokens, tuned), networks, state.facts[DOMAINS])

    def _candidates(self, graph: Graph, rows: Array, inputs: Inputs) -> Candidates:
        """A story goes to its domain's networks; one from another domain goes to all of them equally."""
        share = np.stack([np.isin(graph.domains[rows], domains) for domains in self.domains], 1).astype(np.float32)
        share[~share.any(1)] = 1
        share /= share.sum(1, keepdims=True)
        layers = []
        for network, weight in zip(self.networks, share.T, strict=True):
            with torch.no_grad():
                last = weights_of(network.classifier[-1])
                layers.append((network.last_hidden(inputs, rows).cpu().numpy(), last["weight"], last["bias"], weight))
        return Candidates.from_layers(layers)


def _text_model(graph: Graph, train: Array, settings: MmhtSettings, seed: int, encoders: Encoders) -> TextModel:
    model = TextModel(settings.encoder, settings.tokens)
    if not settings.fine_tune:
        return model
    from graphfnd.encode.tuning import fine_tune

    stories = [first_sentences(graph.texts[row], settings.sentences) for row in train]
    labels = np.repeat(graph.labels[train], [len(sentences) for sentences in stories])
    return fine_tune(
        model, [sentence for sentences in stories for sentence in sentences], labels, seed, encoders.device
    )


def _largest(graph: Graph, rows: Array) -> list[str]:
    """The domains that get a part of their own. One alone needs none."""
    counts = Counter(graph.domains[rows].tolist())
    return [name for name, _ in counts.most_common(_MOST_OWN_PARTS)] if len(counts) > 1 else []


def _single_domain_users(graph: Graph) -> Array:
    domain = pl.lit(graph.stories["domain"]).gather(pl.col("story"))
    counts = graph.engagements.select("user", domain).group_by("user").agg(pl.n_unique("domain"))
    allowed = np.ones(graph.users.height, bool)
    allowed[counts.filter(pl.col("domain") > 1)["user"].to_numpy()] = False
    return allowed
