"""The graph as batches for a PyG network of your own."""

import numpy as np
import torch
from torch_geometric.loader import NodeLoader

from graphfnd.errors import InputError
from graphfnd.gnn.sampler import IN, OF, EngagementSampler
from graphfnd.gnn.settings import MmhtSettings
from graphfnd.graph import Array, Graph


def story_loader(
    graph: Graph,
    rows: Array,
    features: Array,
    batch_size: int = 64,
    shuffle: bool = False,
    sharers: int = 20,
    history: int = 20,
) -> NodeLoader:
    """Batches of `batch_size` stories from `rows`, in their order unless `shuffle`. Each story has at most so many
    `sharers`, and each of those a `history` of at most so many other stories. `features` has a row for every story of
    the `graph`. The loader's `data` is all the batches as one `HeteroData`."""
    if np.ndim(features) != 2 or len(features) != len(graph):
        raise InputError(f"The features need a row for each of the graph's {len(graph):,} stories.")
    sampler = EngagementSampler(graph, rows, MmhtSettings(sharers=sharers, history=history), keep_order=True)
    content = torch.as_tensor(features, dtype=torch.float32)
    data = sampler.data(content, content)
    data["story"].y = torch.tensor(graph.labels).long()
    lengths = data[IN].edge_index[1].bincount(minlength=data["history"].num_nodes)
    data["history"].x = lengths[:, None] / history
    data["sharer"].x = data["history"].x[data[OF].edge_index[0]]
    seeds = ("story", torch.tensor(rows).long())
    return NodeLoader(data, sampler, seeds, batch_size=batch_size, shuffle=shuffle, filter_per_worker=False)
