"""Fine-tuning a text encoder to tell the sentences of fake stories from those of real ones."""

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from graphfnd.encode import transformer
from graphfnd.encode.pretrained import TextModel
from graphfnd.encode.sources import Source
from graphfnd.graph import Array
from graphfnd.neural import pick_device, seeded, weights_of
from graphfnd.progress import track

_BATCH = 16
_LEARNING_RATE = 3e-5


def fine_tune(model: TextModel, sentences: list[str], labels: Array, seed: int, device_name: str) -> TextModel:
    """One pass. The token embeddings stay as they are."""
    model, device = model.pinned, pick_device(device_name)
    source = Source.parse(model.name)
    ids = [torch.tensor(tokens) for tokens in transformer.token_ids(sentences, model.name, model.max_tokens)]
    with seeded(seed, device):
        network = transformer.network(model.name).to(device).train()
        network.get_input_embeddings().requires_grad_(False)
        head = nn.Linear(network.config.hidden_size, 2).to(device)
        optimiser = torch.optim.AdamW([*network.parameters(), *head.parameters()], _LEARNING_RATE, fused=True)
        shuffled = torch.randperm(len(ids))
        by_length = shuffled[torch.tensor([len(ids[row]) for row in shuffled]).argsort(stable=True)].split(_BATCH)
        for number in track(torch.randperm(len(by_length)).tolist(), f"Fine-tuning {source.name}", "batches"):
            rows = by_length[number].tolist()
            tokens = pad_sequence([ids[row] for row in rows], batch_first=True, padding_value=-1).to(device)
            present = tokens >= 0
            states = network(input_ids=tokens.clamp(min=0), attention_mask=present).last_hidden_state
            pooled = transformer.pool(states, present, source.pooling)
            loss = nn.functional.cross_entropy(head(pooled), torch.tensor(labels[rows], device=device).long())
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
    return TextModel(model.name, model.max_tokens, weights_of(network))
