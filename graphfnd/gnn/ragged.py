"""A transformer layer over sequences laid end to end, with no padded slots."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class RaggedTransformer(nn.TransformerEncoderLayer):
    """The standard layer's weights and arithmetic. Neighbours of equal length share one attention call,
    so sort the sequences by length."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads, dim_feedforward=width, dropout=0.0, batch_first=True)

    def pooled(self, tokens: Tensor, owner: Tensor, count: int) -> Tensor:
        """The mean of each of `count` sequences' encoded tokens; zeros for an empty one."""
        lengths = owner.bincount(minlength=count)
        sums = tokens.new_zeros(count, tokens.shape[1]).index_add(0, owner, self._encoded(tokens, lengths))
        return sums / lengths.clamp(min=1)[:, None]

    def _encoded(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        if not len(tokens):
            return tokens
        attention = self.self_attn
        projected = F.linear(tokens, attention.in_proj_weight, attention.in_proj_bias)
        sizes, counts = lengths[lengths > 0].unique_consecutive(return_counts=True)
        attended = []
        for run, size in zip(projected.split((sizes * counts).tolist()), sizes.tolist(), strict=True):
            query, key, value = run.view(-1, size, 3, attention.num_heads, attention.head_dim).permute(2, 0, 3, 1, 4)
            attended.append(F.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(len(run), -1))
        tokens = self.norm1(tokens + attention.out_proj(torch.cat(attended)))
        return self.norm2(tokens + self.linear2(F.relu(self.linear1(tokens))))
