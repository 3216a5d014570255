"""Training MEFN on a fixed schedule, which can stop for a round of labels and go on."""

import copy
from dataclasses import dataclass

import numpy as np
import torch

from graphfnd.active.candidates import Candidates
from graphfnd.active.inputs import Inputs
from graphfnd.active.mefn import Mefn
from graphfnd.active.settings import AdoseSettings
from graphfnd.graph import Array, Graph
from graphfnd.neural import average_in, seeded, weights_of
from graphfnd.progress import track

_MOST_DOMAINS_A_STEP = 8
_SCORING_BATCH = 512


@dataclass
class Trainer:
    network: Mefn  # what is trained
    averaged: Mefn  # a moving average of its weights, which is what scores
    optimiser: torch.optim.Optimizer
    domains: list[str]
    seed: int
    steps_done: int = 0

    @classmethod
    def start(
        cls, inputs: Inputs, domains: list[str], settings: AdoseSettings, seed: int, device: torch.device
    ) -> "Trainer":
        with seeded(seed, device):
            network = Mefn(*inputs.widths, len(domains), settings).to(device)
        optimiser = torch.optim.Adam(
            network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )
        return cls(network, copy.deepcopy(network).eval(), optimiser, domains, seed)

    def train(self, graph: Graph, inputs: Inputs, pool: Array, epochs: int) -> None:
        """Each step takes as many stories from every domain with labels, and from the unlabelled `pool`."""
        settings, device = self.network.settings, next(self.network.parameters()).device
        labelled = graph.shuffled(graph.labelled, self.seed)
        groups = [rows for name in self.domains if len(rows := labelled[graph.domains[labelled] == name])]
        pool = graph.shuffled(np.setdiff1d(pool, labelled), self.seed)
        domain_of = np.searchsorted(self.domains, graph.domains)
        random = np.random.default_rng([self.seed, self.steps_done])
        self.network.train()
        with seeded(self.seed + self.steps_done, device):
            for _ in track(range(epochs * settings.steps), "Training MEFN", "steps"):
                chosen = [groups[place] for place in random.permutation(len(groups))[:_MOST_DOMAINS_A_STEP]] + [pool]
                rows = np.concatenate(
                    [random.choice(group, min(len(group), settings.per_domain), replace=False) for group in chosen]
                )
                labels, domains = (
                    torch.tensor(values[rows], device=device).long() for values in (graph.labels, domain_of)
                )
                self.optimiser.zero_grad()
                self.network.loss(inputs.posts(rows, device), labels, domains).backward()
                self.optimiser.step()
                self.steps_done += 1
                average_in(self.averaged, self.network, settings.averaging, self.steps_done)


@torch.no_grad()
def candidates(network: Mefn, inputs: Inputs, rows: Array) -> Candidates:
    device = next(network.parameters()).device
    starts = range(0, len(rows), _SCORING_BATCH)
    opinions = [network(inputs.posts(rows[start : start + _SCORING_BATCH], device)) for start in starts]
    layers = []
    for number, expert in enumerate(network.classifiers):
        hidden = torch.cat([part.hidden[number] for part in opinions]).cpu().numpy()
        applies = torch.cat([part.applies[number] for part in opinions]).float().cpu().numpy()
        last = weights_of(expert[-1])
        layers.append((hidden, last["weight"], last["bias"], applies))
    return Candidates.from_layers(layers)
