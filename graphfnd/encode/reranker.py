"""A cross-encoder, which reads two texts together and says how well the second answers the first."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers

from graphfnd.encode import transformer
from graphfnd.encode.frozen import fastest_format, run_batches
from graphfnd.graph import Array
from graphfnd.neural import pick_device

_MOST_TOKENS = 128


def score(pairs: list[str], name: str, device_name: str) -> Array:
    """Each pair is two texts with a NUL between them. A column of log-odds."""
    network, device = _network(name, device_name), pick_device(device_name)
    firsts, seconds = zip(*(pair.split("\0") for pair in pairs), strict=True)
    encoded = transformer.tokenizer(name)(list(firsts), list(seconds), truncation=True, max_length=_MOST_TOKENS)
    scores = np.empty((len(pairs), 1), np.float32)

    def run(batch: Array) -> None:
        given = {key: torch.tensor([values[row] for row in batch], device=device) for key, values in encoded.items()}
        scores[batch] = network(**given).logits[:, -1:].float().cpu().numpy()

    run_batches(run, transformer.batches(encoded["input_ids"]), device)
    return scores


@lru_cache(maxsize=1)
def _network(name: str, device_name: str) -> Any:
    device = pick_device(device_name)
    loaded = transformer.network(name, transformers.AutoModelForSequenceClassification)
    return loaded.to(device, fastest_format(device)).eval()
