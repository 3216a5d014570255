"""Text vectors from a transformers model. One that would give meaningless vectors is refused."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from graphfnd.encode.frozen import fastest_format, integers_are_faster, run_batches, use_integers
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL, TextModel
from graphfnd.encode.sources import Source, locate, unusable
from graphfnd.errors import first_line
from graphfnd.graph import Array
from graphfnd.neural import load_weights, pick_device

_TOKENS_PER_BATCH = 1024
_FEWEST_TOKENS = 5
_MOST_READY = 2  # A job may need one for claims and another for its model.

_ready: dict[tuple[str, str], Any] = {}


def tokenizer(name: str) -> Any:
    return _tokenizer(*locate(name))


def network(name: str, kind: Any = None) -> Any:
    """Always from a folder, so that transformers itself never turns to the network. `kind` loads it with a head."""
    folder, source = locate(name)
    with _loading(source.name):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if source.layers:
            config.num_hidden_layers = min(source.layers, config.num_hidden_layers)
        # Of T5 and its kin, this is the encoder alone.
        is_listed = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        bare = transformers.AutoModelForTextEncoding if is_listed else transformers.AutoModel
        loaded, report = (kind or bare).from_pretrained(
            folder,
            config=config,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
    # transformers fills these with random numbers. The pooler's output is never used.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise unusable(source.name, f"{len(missing)} of its weights are missing, such as {missing[0]}")
    try:
        with torch.no_grad():
            _ = (loaded.base_model if kind else loaded)(
                input_ids=torch.ones((1, 8), dtype=torch.long)
            ).last_hidden_state[0, 7]
    except Exception:
        raise unusable(source.name, f"a {config.model_type} model gives no vectors from text alone") from None
    if tokenizer(name).vocab_size > getattr(config, "vocab_size", np.inf):
        raise unusable(source.name, "its tokenizer has more tokens than its weights")
    return loaded


def token_embeddings(name: str) -> Tensor:
    return _token_embeddings(locate(name)[1])


def pool(states: Tensor, present: Tensor, pooling: str | None) -> Tensor:
    """From texts × tokens × width to texts × width. Any padding is on the right."""
    match pooling:
        case "cls":
            return states[:, 0]
        case "last":
            return states[torch.arange(len(states)), present.sum(1) - 1]
        case "max":
            return states.masked_fill(~present[..., None], -torch.inf).amax(1)
    return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)


def token_ids(texts: list[str], name: str, max_tokens: int) -> list[list[int]]:
    encoded = tokenizer(name)(texts, truncation=True, max_length=max_tokens, return_attention_mask=False)
    return [ids or [0] for ids in encoded["input_ids"]]


def encode(texts: list[str], model: TextModel, device_name: str) -> Array:
    model, device = model.pinned, pick_device(device_name)
    frozen, pooling = _frozen(model, device_name), Source.parse(model.name).pooling
    ids = token_ids(texts, model.name, model.max_tokens)
    vectors = np.empty((len(texts), frozen.config.hidden_size), np.float32)

    def run(batch: Array) -> None:
        given = torch.tensor([ids[row] for row in batch], device=device)
        states = frozen(input_ids=given).last_hidden_state.float()
        vectors[batch] = pool(states, torch.ones_like(given, dtype=torch.bool), pooling).cpu().numpy()

    run_batches(run, batches(ids), device)
    return vectors


def batches(ids: list[list[int]]) -> list[Array]:
    """Only texts of equal length share one, so nothing is padded. The largest come first, so cores end together."""
    by_length = defaultdict(list)
    for row, tokens in enumerate(ids):
        by_length[len(tokens)].append(row)
    parts = [
        part
        for length, rows in by_length.items()
        for part in np.array_split(rows, min(len(rows), -(-len(rows) * length // _TOKENS_PER_BATCH)))
    ]
    return sorted(parts, key=lambda rows: -len(rows) * len(ids[rows[0]]))


def unload() -> None:
    """Give the encoders' memory back, before long work that does not need them."""
    _ready.clear()
    _tokenizer.cache_clear()


def _frozen(model: TextModel, device_name: str) -> Any:
    if (model.identity, device_name) not in _ready:
        for older in list(_ready)[: 1 - _MOST_READY]:
            del _ready[older]
        with torch.random.fork_rng(devices=[]):  # Loading draws numbers, and a cache hit would not.
            loaded = network(model.name)
        if model.tuned:
            load_weights(loaded, model.tuned)
        device = pick_device(device_name)
        # Other encoders may not bear it: XLM-R's vectors keep a cosine of only 0.95.
        if Source.parse(model.name).name == DEFAULT_TEXT_MODEL and not model.tuned and integers_are_faster(device):
            use_integers(loaded)
        _ready[model.identity, device_name] = _converted(loaded.eval(), fastest_format(device)).to(device)
    return _ready[model.identity, device_name]


def _converted(loaded: Any, dtype: torch.dtype) -> Any:
    """The table of tokens is most of a multilingual model. Left as its file has it, only the rows in use are read."""
    table = loaded.get_input_embeddings()
    rows, table.weight.data = table.weight.data, torch.empty(0)
    loaded.to(dtype)
    table.weight.data = rows
    table.register_forward_hook(lambda _module, _ids, found: found.to(dtype))
    return loaded


@lru_cache(maxsize=_MOST_READY + 1)  # and the cross-encoder's
def _tokenizer(folder: Path, source: Source) -> Any:
    with _loading(source.name):
        loaded = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    # Without its files, transformers makes one that reads every word as unknown.
    if len(loaded) - len(loaded.all_special_ids) < _FEWEST_TOKENS:
        raise unusable(source.name, "its tokenizer has no vocabulary")
    return loaded


@lru_cache(maxsize=1)
def _token_embeddings(source: Source) -> Tensor:
    return network(str(source)).get_input_embeddings().weight.detach()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # Damaged files raise errors of many kinds, a plain Exception among them.
        raise unusable(name, first_line(error)[:160].rstrip(".")) from None
