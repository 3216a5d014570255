"""MicroHD, Eq. 1-17: from a story's sentences to the part of its content that bears on veracity.

Shapes: B stories, S sentences, W the width of the enhanced content c′.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from graphfnd.gnn.settings import MmhtSettings
from graphfnd.neural import reverse_gradient

# Where domains have parts of their own, the common one learns more slowly, or the largest domain would rule it.
_COMMON_SCALE = 0.25


class Content(NamedTuple):
    sentences: Tensor  # B, S, the encoder's width
    present: Tensor  # B, S: which of those are real sentences
    own_part: Tensor  # B: the number of the story's domain among those with a part of their own, or -1


class CoAttention(nn.Module):
    """dEFEND's affinity-matrix co-attention between two sequences."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.affinity = nn.Linear(width, width, bias=False)
        self.project = nn.ModuleList(nn.Linear(width, width // 2, bias=False) for _ in range(2))
        self.weigh = nn.ModuleList(nn.Linear(width // 2, 1, bias=False) for _ in range(2))
        self.join = nn.Linear(2 * width, width)

    def forward(self, one: Tensor, other: Tensor, present: Tensor) -> Tensor:
        affinity = torch.tanh(self.affinity(one) @ other.mT) * present[:, :, None] * present[:, None]  # B, S, S
        projected = self.project[0](one), self.project[1](other)
        hidden = projected[0] + affinity @ projected[1], projected[1] + affinity.mT @ projected[0]
        pooled = []
        for sequence, state, weigh in zip((one, other), hidden, self.weigh, strict=True):
            attention = weigh(torch.tanh(state)).masked_fill(~present[..., None], -math.inf).softmax(1)
            pooled.append((attention * sequence).sum(1))
        return self.join(torch.cat(pooled, -1))


class ContentEnhancement(nn.Module):
    def __init__(self, inputs: int, own_parts: int, settings: MmhtSettings) -> None:
        super().__init__()
        width = settings.width
        self.embed = nn.Sequential(nn.Linear(inputs, width), nn.Dropout(settings.dropout))
        self.own = nn.ModuleList(nn.Linear(inputs, width) for _ in range(own_parts))
        self.transformer = nn.TransformerEncoderLayer(width, settings.heads, width, 0.0, batch_first=True)
        self.mask = nn.Sequential(nn.Linear(width, width), nn.LeakyReLU(), nn.Linear(width, width), nn.Sigmoid())
        self.co_attention = CoAttention(width)
        self.residual = nn.Linear(width, width)

    def forward(self, content: Content) -> Tensor:
        d, present = self._embedded(content), content.present  # Eq. 1; B, S, W
        mask = self.mask(self.transformer(d, src_key_padding_mask=~present))  # Eq. 2-4
        context = self.co_attention(d * mask, d * (1 - mask), present)  # Eq. 5; B, W
        return context + self.residual(masked_mean(d, present))  # Eq. 6

    def _embedded(self, content: Content) -> Tensor:
        """The same style can mean fake in one domain and real in another. A domain with no part takes their mean."""
        common, dropout = self.embed
        d = common(content.sentences) * (_COMMON_SCALE if self.own else 1)
        for number, own in enumerate(self.own):
            share = (content.own_part == number) + (content.own_part < 0) / len(self.own)
            rows = share.nonzero()[:, 0]
            d = d.index_add(0, rows, own(content.sentences[rows]) * share[rows, None, None])
        return dropout(d)


class Decoder(nn.Module):
    """Eq. 8-10. h is one vector, so its features attend to each other."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(width, 3 * width)
        self.dense = nn.Linear(width, width)

    def forward(self, h: Tensor) -> Tensor:
        query, key, value = self.query_key_value(h)[..., None].chunk(3, dim=1)
        attended = (query @ key.mT / math.sqrt(h.shape[1])).softmax(-1) @ value  # Eq. 8
        return torch.sigmoid(F.leaky_relu(self.dense(attended.squeeze(-1)))) * h  # Eq. 9, 10


class Split(NamedTuple):
    whole: Tensor
    relevant: Tensor
    irrelevant: Tensor


class Disentangler(nn.Module):
    """Splits a vector into a half that predicts a class and a half that must not."""

    erased: Tensor  # width / 2, squared: the projection onto the directions in which the classes' means differ

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(width, width // 2), nn.LeakyReLU())
        self.relevant = Decoder(width // 2)
        self.irrelevant = Decoder(width // 2)
        self.classifier = nn.Linear(width // 2, classes)
        self.adversary = nn.Linear(width // 2, classes)
        self.register_buffer("erased", torch.zeros(width // 2, width // 2))

    def forward(self, whole: Tensor) -> Split:
        h = self.encoder(whole)  # Eq. 7
        z = self.irrelevant(h)
        return Split(whole, self.relevant(h), z - z @ self.erased)

    def erase(self, whole: Tensor, classes: Tensor) -> None:
        """Give all classes the same mean in the irrelevant half, which leaves a linear adversary nothing to learn.
        The decoder cannot get there itself: the gate of Eq. 9 and 10 at most halves a feature."""
        z = self.irrelevant(self.encoder(whole))
        means = torch.stack([z[classes == one].mean(0) for one in classes.unique()])
        # With very many classes, nothing would be left.
        directions = torch.linalg.svd(means - means.mean(0)).Vh[: min(len(means) - 1, z.shape[1] // 2)]
        self.erased.copy_(directions.T @ directions)

    def loss(self, split: Split, classes: Tensor) -> Tensor:
        """Eq. 15, for each story."""
        # Eq. 12. The target is held still, or shrinking it to zero would satisfy the loss.
        reconstruction = (torch.cat([split.irrelevant, split.relevant], -1) - split.whole.detach()).square().mean(-1)
        prediction = F.cross_entropy(self.classifier(split.relevant), classes, reduction="none")  # Eq. 13
        # Eq. 14 as a real game: the adversary learns to predict, and the decoder learns to thwart it.
        adversarial = F.cross_entropy(self.adversary(reverse_gradient(split.irrelevant)), classes, reduction="none")
        return reconstruction + prediction + adversarial


class MicroHD(nn.Module):
    def __init__(self, inputs: int, domains: int, own_parts: int, settings: MmhtSettings) -> None:
        super().__init__()
        self.domain_weight = settings.domain_weight
        self.enhance = ContentEnhancement(inputs, own_parts, settings)
        self.veracity = None if settings.variant == "microhd-v" else Disentangler(settings.width, 2)
        self.width = settings.width if self.veracity is None else settings.width // 2
        self.domain = None if settings.variant == "microhd-d" else Disentangler(self.width, domains)
        self.classifier = nn.Sequential(nn.Linear(self.width, self.width), nn.LeakyReLU(), nn.Linear(self.width, 2))

    def forward(self, given: Content) -> tuple[Tensor, Split | None, Split | None]:
        """The content vector [s; f], and the two splits that led to it."""
        content = self.enhance(given)  # c′
        by_veracity = by_domain = None
        if self.veracity is not None:
            by_veracity = self.veracity(content)
            content = by_veracity.relevant  # v
        if self.domain is not None:
            by_domain = self.domain(content)
            content = torch.cat([by_domain.irrelevant, by_domain.relevant], -1)  # shared s, specific f
        return content, by_veracity, by_domain

    def erase(self, given: Content, labels: Tensor, domains: Tensor) -> None:
        content = self.enhance(given)
        if self.veracity is not None:
            self.veracity.erase(content, labels)
            content = self.veracity(content).relevant
        if self.domain is not None:
            self.domain.erase(content, domains)

    def loss(self, given: Content, labels: Tensor, domains: Tensor) -> Tensor:
        """Eq. 17 for each story, plus the classifier on [s; f] by which MicroHD detects on its own."""
        content, by_veracity, by_domain = self(given)
        loss = F.cross_entropy(self.classifier(content), labels, reduction="none")
        if self.veracity is not None:
            loss = loss + self.veracity.loss(by_veracity, labels)
        if self.domain is not None:
            loss = loss + self.domain_weight * self.domain.loss(by_domain, domains)
        return loss


def masked_mean(sequences: Tensor, present: Tensor) -> Tensor:
    return (sequences * present[..., None]).sum(1) / present.sum(1, keepdim=True)
