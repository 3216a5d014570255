"""MMHT's macro part written plainly: loops to sample, and padded dense tensors to compute."""

import numpy as np
import torch
from torch.nn import functional as F

from graphfnd.graph import scramble


def sample(graph, rows, settings):
    """Stories × sharers × history items as story rows, padded with -1; and stories × sharers, which are there."""
    by_user = graph.shares.T.tocsr()
    order = scramble(graph.content_marks)
    items = np.full((len(rows), settings.sharers, settings.history), -1)
    present = np.zeros(items.shape[:2], bool)
    for place, row in enumerate(rows):
        sharers = sorted(graph.shares[[row]].indices, key=lambda user: (-graph.activity[user], graph.user_marks[user]))
        for slot, user in enumerate(sharers[: settings.sharers]):
            others = by_user.indices[by_user.indptr[user] : by_user.indptr[user + 1]]
            others = others[(others != row) & graph.has_text[others]]
            history = others[np.argsort(order[others], kind="stable")][: settings.history]
            items[place, slot, : len(history)] = history
            present[place, slot] = True
    return torch.from_numpy(items), torch.from_numpy(present)


def forward(macro, content, rows, items, present):
    filled = items >= 0
    q = content[items.clamp(min=0)] * filled[..., None]
    # The GCN on a star: each item with itself and with its user, who starts as the items' mean.
    length = filled.sum(-1)[..., None, None].to(content.dtype)
    user = q.sum(2, keepdim=True) / length.clamp(min=1)
    b = F.leaky_relu(macro.history_gcn.lin(q / 2 + user / (2 * (length + 1)) ** 0.5) + macro.history_gcn.bias)
    behaviours = _pooled(macro.history_transformer, b.flatten(0, 1), filled.flatten(0, 1)).unflatten(0, items.shape[:2])

    same = (items[:, :, None, :, None] == items[:, None, :, None, :]) & filled[:, :, None, :, None]
    linked = (same.any((-1, -2)) | torch.eye(items.shape[1], dtype=torch.bool)).to(content.dtype)
    scale = linked.sum(-1) ** -0.5
    mixed = (scale[:, :, None] * linked * scale[:, None]) @ macro.sharer_gcn.lin(behaviours) + macro.sharer_gcn.bias
    engagement = macro.engagement_mlp(_pooled(macro.sharer_transformer, behaviours + F.leaky_relu(mixed), present))
    return macro.classifier(torch.cat([macro.content_mlp(content[rows]), engagement], -1))


def _pooled(layer, sequences, present):
    ignored = ~present & present.any(-1, keepdim=True)
    encoded = layer(sequences, src_key_padding_mask=ignored) * present[..., None]
    return encoded.sum(1) / present.sum(1, keepdim=True).clamp(min=1)
