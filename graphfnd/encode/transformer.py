"""Text vectors from any transformers model, by hub name or folder."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub.utils import logging as hub_logging

from graphfnd.encode.precision import fastest_format
from graphfnd.encode.pretrained import TextModel
from graphfnd.errors import ModelError, first_line
from graphfnd.graph import Array
from graphfnd.neural import load_weights, pick_device

_TOKENS_PER_BATCH = 2048

_ready: dict[tuple[str, str], Any] = {}


@lru_cache(maxsize=2)
def tokenizer(name: str) -> Any:
    return _pretrained(transformers.AutoTokenizer.from_pretrained, name)


def network(name: str) -> Any:
    return _pretrained(transformers.AutoModel.from_pretrained, name, use_safetensors=True, dtype=torch.float32)


@lru_cache(maxsize=1)
def token_embeddings(name: str) -> torch.Tensor:
    return network(name).get_input_embeddings().weight.detach()


def token_ids(texts: list[str], name: str, max_tokens: int) -> list[list[int]]:
    encoded = tokenizer(name)(texts, truncation=True, max_length=max_tokens, return_attention_mask=False)
    return [ids or [0] for ids in encoded["input_ids"]]


@torch.inference_mode()
def encode(texts: list[str], model: TextModel, device_name: str) -> Array:
    """Only texts of equal length share a batch, so nothing is padded."""
    frozen, device = _frozen(model, device_name), pick_device(device_name)
    ids = token_ids(texts, model.name, model.max_tokens)
    by_length = defaultdict(list)
    for row, tokens in enumerate(ids):
        by_length[len(tokens)].append(row)
    vectors = np.empty((len(texts), frozen.config.hidden_size), np.float32)
    for length, rows in by_length.items():
        for batch in np.array_split(rows, min(len(rows), -(-len(rows) * length // _TOKENS_PER_BATCH))):
            states = frozen(input_ids=torch.tensor([ids[row] for row in batch], device=device)).last_hidden_state
            vectors[batch] = states.float().mean(1).cpu().numpy()
    return vectors


def _frozen(model: TextModel, device_name: str) -> Any:
    if (model.identity, device_name) not in _ready:
        _ready.clear()
        with torch.random.fork_rng(devices=[]):  # Loading draws numbers, and a cache hit would not.
            loaded = network(model.name)
        if model.tuned:
            load_weights(loaded, model.tuned)
        device = pick_device(device_name)
        _ready[model.identity, device_name] = loaded.to(device, fastest_format(device)).eval()
    return _ready[model.identity, device_name]


def _pretrained(load: Callable[..., Any], name: str, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    hub_logging.set_verbosity_error()
    try:
        return load(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the text encoder {name!r} ({first_line(error)[:120]}). "
            "Check the name and the connection, or give --encoder a folder with safetensors weights."
        ) from None
