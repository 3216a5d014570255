"""Training one of MMHT's stages until validation shows no more gain."""

import copy
import math
from collections.abc import Callable, Iterable
from itertools import count

import torch
from torch import Tensor, nn

from graphfnd.gnn.settings import MmhtSettings
from graphfnd.neural import average_in
from graphfnd.progress import track


def train_until_no_gain(
    part: nn.Module,
    losses: Callable[[], Iterable[Tensor]],
    error: Callable[[], float],
    settings: MmhtSettings,
    what: str,
) -> None:
    """Step on each loss of each epoch. A moving average of the weights is validated, and the best one stays."""
    optimiser = torch.optim.AdamW(part.parameters(), settings.learning_rate, fused=True)
    averaged, steps = copy.deepcopy(part), count(1)
    best, best_epoch, best_weights = math.inf, 0, copy.deepcopy(part.state_dict())
    for epoch in track(range(settings.epochs), what, "epochs"):
        part.train()
        for loss in losses():
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(part.parameters(), 1.0)
            optimiser.step()
            average_in(averaged, part, settings.averaging, next(steps))
        _swap_weights(part.eval(), averaged)
        with torch.no_grad():
            current = error()
        if current < best:
            best, best_epoch, best_weights = current, epoch, copy.deepcopy(part.state_dict())
        elif epoch - best_epoch >= settings.patience:
            break
        _swap_weights(part, averaged)
    part.load_state_dict(best_weights)


def _swap_weights(one: nn.Module, other: nn.Module) -> None:
    for mine, theirs in zip(one.parameters(), other.parameters(), strict=True):
        mine.data, theirs.data = theirs.data, mine.data
