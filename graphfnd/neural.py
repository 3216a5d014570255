"""What the neural methods share: the device, seeding, gradient reversal, averaged and saved weights."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from graphfnd.errors import InputError, first_line
from graphfnd.progress import log


@cache
def pick_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not re.fullmatch(r"auto|cuda(:(0|[1-9]\d?))?", name):
        raise InputError(f"There is no device {name!r}. Use --device auto, cpu, cuda or cuda:N.")
    device = torch.device("cuda" if name == "auto" else name)
    if (fault := _fault_of(device)) is None:
        return device
    if name != "auto":
        raise InputError(f"The device {name!r} is not available here ({fault}). Use --device auto or cpu.")
    log.warning(f"Warning: the GPU cannot be used ({fault}), so the CPU does the work.")
    return torch.device("cpu")


def _fault_of(gpu: torch.device) -> str | None:
    """torch calls a GPU available even if it was built with no code for it, so only a trial tells."""
    if (gpu.index or 0) >= (count := torch.cuda.device_count()):
        return f"torch sees {count} GPUs"
    try:
        (torch.ones(1, device=gpu) + 1).item()
    except RuntimeError as error:
        return first_line(error)
    return None


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Repeatable inside, and the caller's random state is back afterwards."""
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    on_gpu = device.type == "cuda"
    with torch.random.fork_rng(devices=[device] if on_gpu else []):
        torch.manual_seed(seed)
        torch.use_deterministic_algorithms(on_gpu or was_deterministic, warn_only=True)
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(was_deterministic)


def reverse_gradient(x: Tensor, strength: float = 1.0) -> Tensor:
    """The value of `x`, with its gradient times `-strength`."""
    return x.detach() - strength * (x - x.detach())


def average_in(averaged: nn.Module, trained: nn.Module, decay: float, step: int) -> None:
    """One step of a moving average of the weights. The first step is 1."""
    get_ema_multi_avg_fn(min(decay, 1 - 1 / step))(list(averaged.parameters()), list(trained.parameters()), None)


def weights_of(module: nn.Module, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: weight.detach().cpu().numpy() for name, weight in module.state_dict().items()}


def load_weights(module: nn.Module, arrays: Mapping[str, Any], prefix: str = "") -> None:
    mine = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
    module.load_state_dict({name: torch.from_numpy(np.array(array)) for name, array in mine.items()})
    module.eval()
