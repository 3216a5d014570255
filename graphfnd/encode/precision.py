"""The number format that the frozen backbones run in."""

import torch


def fastest_format(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Unlike dynamic int8, it needs no scale from the batch."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32
