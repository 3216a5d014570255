"""MEFN, Eq. 2-8 and 18-21: a text, a picture and a cross-modal expert on domain-invariant features.

Shapes: B posts, d the width. An expert that does not apply to a post has no say in it.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from graphfnd.active.inputs import Posts
from graphfnd.active.settings import AdoseSettings
from graphfnd.neural import reverse_gradient

_KERNELS, _FILTERS = (3, 4, 5), 100
# Unit-length features times this are about as large as a fresh linear layer expects.
_INPUT_SCALE = 8.0


def _mlp(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs))


class TextCNN(nn.Module):
    def __init__(self, embedding: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(embedding, _FILTERS, size) for size in _KERNELS)

    def forward(self, tokens: Tensor) -> Tensor:
        # Only windows that start on a token count, so a batch's padding changes nothing.
        present = tokens.any(-1)[:, None]
        windows = (
            convolve(F.pad(tokens.mT, (0, size - 1)))
            for size, convolve in zip(_KERNELS, self.convolutions, strict=True)
        )
        return torch.cat([(F.relu(window) * present).amax(-1) for window in windows], -1)


class Opinions(NamedTuple):
    """Lists run over the experts: text, then picture and cross-modal if the data has pictures."""

    features: list[Tensor]  # e_t, e_v
    aligned: list[Tensor]  # x_t, x_v
    hidden: list[Tensor]  # f of Eq. 16, which the last layers see
    log_p: Tensor  # experts × B × 2
    applies: Tensor  # experts × B

    @property
    def fused(self) -> Tensor:
        """Eq. 8 as a product of experts, in logs."""
        return (self.log_p * self.applies[..., None]).sum(0).log_softmax(-1)


class Mefn(nn.Module):
    def __init__(self, text_width: int, picture_width: int, domains: int, settings: AdoseSettings) -> None:
        super().__init__()
        self.settings = settings
        d, dropout = settings.width, settings.dropout
        self.text_cnn = TextCNN(text_width) if settings.text == "textcnn" else None
        widths = [
            _FILTERS * len(_KERNELS) if self.text_cnn else text_width,
            *([picture_width] if picture_width else []),
        ]
        self.encoders = nn.ModuleList(_mlp(width, d, d, dropout) for width in widths)
        self.discriminators = nn.ModuleList(_mlp(d, d, domains, dropout) for _ in widths)
        self.aligners = nn.ModuleList(_mlp(d, d, d, dropout) for _ in widths if picture_width)
        self.experts = nn.ModuleList(_mlp(width, d, 2, dropout) for width in ([d, d, 2 * d] if picture_width else [d]))

    def forward(self, posts: Posts) -> Opinions:
        text = self.text_cnn(posts.text) if self.text_cnn else _INPUT_SCALE * posts.text
        features, aligned, applies = [self.encoders[0](text)], [], [posts.has_text]  # Eq. 2
        seen = list(features)
        if self.aligners:
            picture = F.dropout(F.normalize(posts.picture), self.settings.picture_dropout, self.training)
            features.append(self.encoders[1](_INPUT_SCALE * picture))
            aligned = [F.normalize(align(e)) for align, e in zip(self.aligners, features, strict=True)]  # Eq. 5
            seen = [*features, torch.cat(aligned, -1)]
            both = posts.has_text & posts.has_picture
            alone = ~both if self.settings.variant == "no-mefn" else torch.ones_like(both)
            applies = [posts.has_text & alone, posts.has_picture & alone, both]
        hidden = [expert[:-1](x) for expert, x in zip(self.classifiers, seen, strict=True)]
        log_p = torch.stack([expert[-1](f).log_softmax(-1) for expert, f in zip(self.classifiers, hidden, strict=True)])
        return Opinions(features, aligned, hidden, log_p, torch.stack(applies))

    @property
    def classifiers(self) -> list[nn.Sequential]:
        return [expert for expert in self.experts if isinstance(expert, nn.Sequential)]

    def loss(self, posts: Posts, labels: Tensor, domains: Tensor) -> Tensor:
        """Eq. 21. A label of -1 marks an unlabelled post, which only the discriminators learn from."""
        opinions, settings = self(posts), self.settings
        labelled, real = labels >= 0, labels == 0
        truth = F.one_hot(labels.clamp(min=0), 2)
        fusion = _mean(-(opinions.fused * truth).sum(-1), labelled)  # Eq. 18
        experts = _mean(-((opinions.log_p * truth).sum(-1) * opinions.applies).sum(0), labelled)  # Eq. 19
        loss = fusion + settings.experts_weight * experts
        for discriminate, e, present in zip(
            self.discriminators, opinions.features, (posts.has_text, posts.has_picture), strict=False
        ):
            guessed = F.cross_entropy(discriminate(reverse_gradient(e)), domains, reduction="none")  # Eq. 3, 4
            loss = loss + settings.adversary_weight * _mean(guessed, present)
        if opinions.aligned:
            both = opinions.applies[2]
            x_t, x_v = opinions.aligned
            contrast = contrastive_loss(
                x_t[both], x_v[both], posts.picture[both], real[both], settings.beta, settings.tau
            )
            loss = loss + settings.contrast_weight * contrast
            if settings.variant != "no-mefn":
                loss = loss + settings.negotiation_weight * _mean(disagreement(opinions.log_p), real & both)
        return loss


def contrastive_loss(x_t: Tensor, x_v: Tensor, pictures: Tensor, real: Tensor, beta: float, tau: float) -> Tensor:
    """Eq. 6, 7. `pictures` are centred: raw pooled features are all so alike that every weight would be 0."""
    unit = F.normalize(pictures)
    weight = (beta - (unit @ unit.T + 1) / 2).clamp(min=0).fill_diagonal_(1) if len(unit) else unit[:, :0]
    logits = x_t @ x_v.T / tau
    return _mean((weight * logits.exp()).sum(1).log() - logits.diagonal(), real)


def disagreement(log_p: Tensor) -> Tensor:
    """Eq. 20 for each post: the mean Jensen-Shannon divergence of the single experts from the cross-modal one."""
    single, cross = log_p[:2], log_p[2]
    middle = torch.logaddexp(single, cross) - math.log(2)
    return (single.exp() * (single - middle) + cross.exp() * (cross - middle)).sum(-1).mean(0) / 2


def _mean(values: Tensor, among: Tensor) -> Tensor:
    return (values * among).sum() / among.sum().clamp(min=1)
