"""Macro-hierarchical transfer and the classifier, Eq. 18-22, over a batch from `EngagementSampler`."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.data import HeteroData
from torch_geometric.nn import GCNConv

from graphfnd.gnn.ragged import RaggedTransformer
from graphfnd.gnn.sampler import IN, OF, OVERLAPS, SHARES
from graphfnd.gnn.settings import MmhtSettings


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.LeakyReLU(), nn.Linear(hidden, outputs))


class MacroTransfer(nn.Module):
    def __init__(self, content_width: int, item_width: int, settings: MmhtSettings) -> None:
        super().__init__()
        width = settings.width // 2
        self.history_gcn = GCNConv(item_width, width)
        self.history_transformer = RaggedTransformer(width, settings.heads)
        self.sharer_gcn = GCNConv(width, width)
        self.sharer_transformer = RaggedTransformer(width, settings.heads)
        self.engagement_mlp = _mlp(width, width, width)
        self.content_mlp = _mlp(content_width, width, width)
        self.classifier = _mlp(2 * width, width, 2)
        self.dropout = nn.Dropout(settings.dropout)
        # Drops a story's whole content vector. MicroHD has fitted the training labels, and without
        # this the classifier learns to trust it and to ignore the sharers.
        self.content_dropout = nn.Dropout1d(settings.content_dropout)

    def forward(self, batch: HeteroData) -> Tensor:
        return self.classifier(self.represent(batch))  # Eq. 22

    def represent(self, batch: HeteroData) -> Tensor:
        content = self.content_dropout(self.content_mlp(batch["story"].x))  # O
        engagement = self.engagement(batch, self.behaviours(batch))  # U
        return self.dropout(torch.cat([content, engagement], -1))

    def behaviours(self, batch: HeteroData) -> Tensor:
        """E, one row for each history; zeros for an empty one."""
        q = batch["item"].x  # Eq. 18: frozen MicroHD has run already, once for each story
        item, history = batch[IN].edge_index
        lengths = history.bincount(minlength=len(batch["history"].n_id))
        # The GCN on a star, written out: each item with itself and with its user. A user has no embedding
        # of its own, so it starts as the mean of its items.
        users = F.embedding_bag(item, q, lengths.cumsum(0) - lengths, mode="mean")
        gcn, scale = self.history_gcn, (2 * (lengths[:, None] + 1)).to(q.dtype).rsqrt()
        b = gcn.lin(q / 2).index_select(0, item) + (gcn.lin(users * scale) + gcn.bias).index_select(0, history)
        return self.history_transformer.pooled(F.leaky_relu(b, inplace=True), history, len(lengths))  # Eq. 19

    def engagement(self, batch: HeteroData, behaviours: Tensor) -> Tensor:
        """U, one row for each story."""
        story, count = batch[SHARES].edge_index[1], len(batch["story"].n_id)
        own = self.dropout(behaviours.index_select(0, batch[OF].edge_index[0]))
        e = own + F.leaky_relu(self.sharer_gcn(own, batch[OVERLAPS].edge_index))
        return self.engagement_mlp(self.sharer_transformer.pooled(e, story, count))  # Eq. 20, 21
