"""Self-attention within each of several texts whose tokens lie end to end."""

from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

_WIDTH_STEP = 16  # the float32 numbers in an AVX-512 register


class _Group(NamedTuple):
    """Neighbouring texts whose lengths round up to one width."""

    width: int
    gather: Tensor  # picks [query/key/value, text, head, position] from the batch's head vectors
    mask: Tensor  # added to the attention scores
    scatter: Tensor  # picks [token, head] from the group's result


class PackedAttention:
    """Lays a batch out once, for all its layers.

    In bfloat16, plain products of a few round shapes beat PyTorch's fused kernel. A text's
    width depends on its own length alone, so its neighbours cannot change how it is rounded.
    """

    def __init__(self, lengths: Tensor, heads: int, dtype: torch.dtype) -> None:
        self._heads = heads
        self.starts = lengths.cumsum(0) - lengths
        widths = [-(-length // _WIDTH_STEP) * _WIDTH_STEP for length in lengths.tolist()]
        runs = [(width, list(run)) for width, run in groupby(range(len(widths)), widths.__getitem__)]
        self._groups = [self._group(self.starts[run], lengths[run], width, dtype) for width, run in runs]

    def __call__(self, projected: Tensor) -> Tensor:
        """From each token's query, key and value, side by side, to what it attends to."""
        vectors = projected.view(len(projected) * 3 * self._heads, -1)
        size = vectors.size(1)
        attended = []
        for group in self._groups:
            query, key, value = vectors.index_select(0, group.gather).view(3, -1, group.width, size)
            weights = torch.bmm(query.mul_(size**-0.5), key.mT).add_(group.mask).softmax(-1)
            attended.append(torch.bmm(weights, value).view(-1, size).index_select(0, group.scatter))
        return torch.cat(attended).view(len(projected), -1)

    def _group(self, starts: Tensor, lengths: Tensor, width: int, dtype: torch.dtype) -> _Group:
        heads, positions = self._heads, torch.arange(width)
        real = positions < lengths[:, None]
        tokens = starts[:, None] + positions * real  # the filler repeats the text's first token
        gather = tokens[None, :, None, :] * 3 * heads + torch.arange(3 * heads).view(3, 1, heads, 1)
        mask = torch.zeros(real.shape, dtype=dtype).masked_fill_(~real, -torch.inf)
        scatter = torch.arange(real.numel() * heads).view(-1, heads, width).transpose(1, 2)[real]
        return _Group(width, gather.flatten(), mask.repeat_interleave(heads, 0)[:, None], scatter.flatten())
