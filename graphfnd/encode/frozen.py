"""Running a frozen network fast: its number format, and its batches side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from torch import Tensor, nn

Batch = TypeVar("Batch")

# With more, they would wait for each other's Python code.
_MOST_AT_ONCE = 8
# Seven bits, because AVX2 adds pairs of products in 16.
_LARGEST_WEIGHT = 63


def fastest_format(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it and torch may use it."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu.get_capabilities()["avx512_bf16"]
    return torch.bfloat16 if native else torch.float32


def integers_are_faster(device: torch.device) -> bool:
    is_x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and fastest_format(device) == torch.float32


def run_batches(run: Callable[[Batch], None], batches: Sequence[Batch], device: torch.device) -> None:
    """A core gets whole batches. Sharing out each small operation instead would leave cores waiting."""
    threads = torch.get_num_threads()
    at_once = max(1, min(threads, len(batches), _MOST_AT_ONCE)) if device.type == "cpu" else 1
    try:
        with ThreadPoolExecutor(at_once, initializer=torch.set_num_threads, initargs=(threads // at_once,)) as pool:
            list(pool.map(torch.inference_mode()(run), batches))
    finally:
        torch.set_num_threads(threads)


def use_integers(network: nn.Module) -> None:
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, _IntegerLinear(child))


class _IntegerLinear(nn.Module):
    """Each token has a scale of its own. With the usual one for the batch, a vector would depend on its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, self._bias = linear.weight.detach(), linear.bias.detach()
        self._steps = _steps(weight, _LARGEST_WEIGHT)[:, 0]
        self._weight = torch.ops.onednn.qlinear_prepack((weight / self._steps[:, None]).round().to(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, x: Tensor) -> Tensor:
        whole, steps = _quantised(x)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, steps, out=product)


def _quantised(x: Tensor) -> tuple[Tensor, Tensor]:
    """As bytes around 128, with each token's step. They are kept on `x`, which attention reads three times."""
    if not hasattr(x, "quantised"):
        steps = _steps(x, 127)
        whole = (x * steps.reciprocal()).add_(128.5).to(torch.int16).to(torch.uint8)
        vars(x)["quantised"] = whole, steps
    return vars(x)["quantised"]


def _steps(rows: Tensor, largest: int) -> Tensor:
    return torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True)).div_(largest).clamp_(min=1e-12)
