"""MMHT's two stages as one module: MicroHD is trained and frozen, then the macro part is trained on top."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from graphfnd.gnn.macro import MacroTransfer
from graphfnd.gnn.microhd import Content, MicroHD, masked_mean
from graphfnd.gnn.sampler import EngagementSampler
from graphfnd.gnn.sentences import Sentences
from graphfnd.gnn.settings import MmhtSettings
from graphfnd.gnn.training import train_until_no_gain
from graphfnd.graph import Array, Graph

_SCORING_BATCH = 256
_SAMPLE = 2000  # of the training stories, for means and scales
# A small set gets smaller batches, so that an epoch still has this many steps.
_LEAST_STEPS = 24


@dataclass(frozen=True)
class Inputs:
    sentences: Sentences
    domains: Array  # of every story
    sampler: EngagementSampler | None
    needed: Array  # the stories asked about and those in their sharers' histories


class Standardise(nn.Module):
    """GPT-2's states in particular share a large mean and a few huge dimensions."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, samples: Tensor) -> None:
        self.mean.copy_(samples.mean(0))
        self.scale.copy_(samples.std(0, correction=0) + 1e-3)

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) / self.scale


class Mmht(nn.Module):
    def __init__(self, inputs: int, domains: int, own_domains: list[str], settings: MmhtSettings) -> None:
        super().__init__()
        self.settings, self.own_domains = settings, own_domains
        self.sentence_scale = Standardise(inputs)
        self.micro = MicroHD(inputs, domains, len(own_domains), settings)
        self.content_scale = Standardise(self.micro.width)
        item_width = inputs if settings.variant == "mmht-m" else self.micro.width
        self.macro = MacroTransfer(self.micro.width, item_width, settings) if settings.uses_sharers else None

    @property
    def device(self) -> torch.device:
        return self.sentence_scale.mean.device

    @property
    def classifier(self) -> nn.Sequential:
        return self.micro.classifier if self.macro is None else self.macro.classifier

    def fit(self, graph: Graph, inputs: Inputs, train: Array, validation: Array) -> None:
        """`train` must come in an order that does not depend on ids."""
        names, numbers, sizes = np.unique(graph.domains[train], return_inverse=True, return_counts=True)
        # A small domain would otherwise be drowned out, in the gradient and in the choice of epoch.
        weight_of = dict(zip(names, sizes**-0.5 / (sizes**-0.5)[numbers].mean(), strict=True))
        weights = self._tensor(np.array([weight_of.get(name, 1.0) for name in graph.domains], np.float32))
        labels, domains = self._tensor(graph.labels).long(), self._tensor(numbers)
        batch_size = int(np.clip(len(train) // _LEAST_STEPS, min(8, self.settings.batch), self.settings.batch))

        def weighted(losses: Tensor, rows: Array | Tensor) -> Tensor:
            return (losses * weights[rows]).mean()

        def error(logits: Tensor, rows: Array | Tensor) -> Tensor:
            return weighted(F.cross_entropy(logits, labels[rows], reduction="none"), rows)

        def micro_losses() -> Iterator[Tensor]:
            for part in torch.randperm(len(train)).split(batch_size):
                rows = train[part.numpy()]
                yield weighted(self.micro.loss(self._given(inputs, rows), labels[rows], domains[part]), rows)

        def micro_error() -> float:
            self.micro.erase(self._given(inputs, train[:_SAMPLE]), labels[train[:_SAMPLE]], domains[:_SAMPLE])
            return error(self.micro.classifier(self._content(inputs, validation)[0][validation]), validation).item()

        sample, present = inputs.sentences.of(train[:_SAMPLE], self.device)
        self.sentence_scale.fit(sample[present])
        train_until_no_gain(self.micro, micro_losses, micro_error, self.settings, "Training MicroHD")
        if (macro := self.macro) is None or (sampler := inputs.sampler) is None:
            return
        self.content_scale.fit(self._content(inputs, train)[0][train])
        frozen = self._frozen_content(inputs)

        def macro_losses() -> Iterator[Tensor]:
            for batch in sampler.loader(*frozen, train[torch.randperm(len(train)).numpy()], batch_size):
                yield error(macro(batch.to(self.device)), batch["story"].n_id)

        def macro_error() -> float:
            return error(macro.classifier(self._represent(inputs, frozen, validation)), validation).item()

        train_until_no_gain(macro, macro_losses, macro_error, self.settings, "Training MMHT")

    @torch.no_grad()
    def last_hidden(self, inputs: Inputs, rows: Array) -> Tensor:
        """What the classifier's last layer sees of each story."""
        self.eval()
        if self.macro is None:
            return self.classifier[:-1](self._content(inputs, rows)[0][rows])
        return self.classifier[:-1](self._represent(inputs, self._frozen_content(inputs), rows))

    def _represent(self, inputs: Inputs, frozen: tuple[Tensor, Tensor], rows: Array) -> Tensor:
        assert self.macro is not None and inputs.sampler is not None
        represented = torch.empty(len(rows), self.settings.width, device=self.device)
        for batch in inputs.sampler.loader(*frozen, rows, _SCORING_BATCH):
            represented[batch["story"].input_id] = self.macro.represent(batch.to(self.device))
        return represented

    def _frozen_content(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """What a story is as a target and as a history item. The loader indexes them on the CPU."""
        content, plain = self._content(inputs, inputs.needed)
        content = self.content_scale(content).cpu()
        return content, plain.cpu() if self.settings.variant == "mmht-m" else content

    @torch.no_grad()
    def _content(self, inputs: Inputs, rows: Array) -> tuple[Tensor, Tensor]:
        """For every story of the graph, of which only `rows` are filled: MicroHD's vector and the mean sentence."""
        stories, width = len(inputs.sentences.index), inputs.sentences.vectors.shape[1]
        content = torch.zeros(stories, self.micro.width, device=self.device)
        plain = torch.zeros(stories, width, device=self.device)
        for start in range(0, len(rows), _SCORING_BATCH):
            part = rows[start : start + _SCORING_BATCH]
            given = self._given(inputs, part)
            content[part], plain[part] = self.micro(given)[0], masked_mean(given.sentences, given.present)
        return content, plain

    def _given(self, inputs: Inputs, rows: Array) -> Content:
        vectors, present = inputs.sentences.of(rows, self.device)
        numbers = {name: number for number, name in enumerate(self.own_domains)}
        own_part = np.array([numbers.get(name, -1) for name in inputs.domains[rows]])
        return Content(self.sentence_scale(vectors), present, self._tensor(own_part))

    def _tensor(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self.device)
