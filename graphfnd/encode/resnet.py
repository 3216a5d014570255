"""Picture vectors: the pooled features of a frozen ResNet-50."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.fx.experimental.optimization import fuse
from torchvision.models import resnet50

from graphfnd.encode import hub
from graphfnd.encode.frozen import fastest_format, run_batches
from graphfnd.encode.pixels import read_pixels
from graphfnd.encode.pretrained import IMAGE_MODEL, IMAGE_REVISION, IMAGE_WIDTH
from graphfnd.graph import Array
from graphfnd.neural import pick_device

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

_BATCH = 4  # Its activations stay in the processor's cache.


def pretrained() -> nn.Module:
    weights = load_file(hub.file(IMAGE_MODEL, "model.safetensors", IMAGE_REVISION))
    with torch.device("meta"):
        network = resnet50()
    network.load_state_dict(weights, assign=True)
    network.fc = nn.Identity()
    return network.eval()


def encode(paths: Sequence[Path | IO[bytes]], device_name: str, raw: bool = False) -> Array:
    """A row of NaN for a file that cannot be read."""
    device = pick_device(device_name)
    network, vectors = _frozen(device), np.full((len(paths), IMAGE_WIDTH), np.nan, np.float32)

    def run(rows: range) -> None:
        pixels = {row: picture for row in rows if (picture := read_pixels(paths[row], raw)) is not None}
        if pixels:
            scaled = torch.from_numpy(np.stack(list(pixels.values()))).to(device) / 255
            normal = (scaled - torch.tensor(MEAN, device=device)) / torch.tensor(DEVIATION, device=device)
            channels_last = normal.permute(0, 3, 1, 2).to(fastest_format(device))
            vectors[list(pixels)] = network(channels_last).float().cpu().numpy()

    run_batches(run, [range(len(paths))[start : start + _BATCH] for start in range(0, len(paths), _BATCH)], device)
    return vectors


@cache
def _frozen(device: torch.device) -> nn.Module:
    """With each batch norm folded into its convolution."""
    return fuse(pretrained()).to(device, fastest_format(device), memory_format=torch.channels_last)  # type: ignore[call-overload]
