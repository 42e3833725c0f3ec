"""Runs a Hugging Face text encoder for inference: the same hidden states, sooner."""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch import Tensor, nn

from canmt.neural.allocator import keep_freed_memory
from canmt.neural.attention import PackedAttention
from canmt.neural.linears import FastLinear, state_dtype, use_fast_linears

# The embeddings and every layer's output; the last layer's; or the last layer's first token.
Wanted = Literal["all layers", "last layer", "first token"]

_BERT_LIKE = ("bert", "roberta", "xlm-roberta", "camembert", "bleurt")


def fast_encoder(model: Any, wanted: Wanted, device: torch.device, dtype: torch.dtype) -> nn.Module:
    """Takes `model` apart. The result maps a padded batch to a list of float32 [batch, token, width]."""
    keep_freed_memory()
    config = model.to(device).eval().config
    packs = (
        device.type == "cpu"  # a GPU does better with few large kernels than with one for each length
        and config.model_type in _BERT_LIKE
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )
    return (PackedEncoder if packs else PaddedEncoder)(model, wanted, dtype).eval()


def batch_tokens(device: torch.device) -> int:
    """Enough to keep the device busy; on a CPU, few enough to stay in its cache."""
    return 2048 if device.type == "cpu" else 8192


def padded(rows: Sequence[Sequence[int]], filler: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The rows as one tensor, and the mask of its real tokens."""
    longest = max(map(len, rows))
    values = torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows])
    mask = torch.arange(longest) < torch.tensor([len(row) for row in rows])[:, None]
    return values.to(device), mask.long().to(device)


class PaddedEncoder(nn.Module):
    """Any architecture, through its own forward pass."""

    def __init__(self, model: Any, wanted: Wanted, dtype: torch.dtype) -> None:
        super().__init__()
        use_fast_linears(model, dtype)
        self.model, self.wanted = model, wanted

    def forward(self, ids: Tensor, mask: Tensor, types: Tensor | None = None) -> list[Tensor]:
        given = {} if types is None else {"token_type_ids": types}
        everything = self.wanted == "all layers"
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=everything, **given)
        if everything:
            return list(output.hidden_states)
        return [output.last_hidden_state[:, : 1 if self.wanted == "first token" else None]]


class PackedEncoder(nn.Module):
    """BERT's layers on the batch's real tokens, laid end to end, so that no linear layer works on padding."""

    def __init__(self, model: Any, wanted: Wanted, dtype: torch.dtype) -> None:
        super().__init__()
        self.wanted, self.dtype, self.heads = wanted, state_dtype(dtype), model.config.num_attention_heads
        self.embeddings = model.embeddings
        self.widen = getattr(model.encoder, "embedding_projection", nn.Identity())  # as in BLEURT-20
        self.layers = nn.ModuleList()
        while model.encoder.layer:  # one at a time, so that the weights are never held twice
            self.layers.append(_Layer(model.encoder.layer.pop(0), dtype))

    def forward(self, ids: Tensor, mask: Tensor, types: Tensor | None = None) -> list[Tensor]:
        embedded = self.embeddings(input_ids=ids, token_type_ids=types)
        real = mask.flatten().nonzero().squeeze(1)
        attention = PackedAttention(mask.sum(1), self.heads, self.dtype)

        def unpacked(states: Tensor) -> Tensor:
            return (
                states.new_zeros(ids.numel(), states.size(1))
                .index_copy_(0, real, states)
                .unflatten(0, ids.shape)
            )

        states = self.widen(embedded.flatten(0, 1)[real])
        earlier = []
        for layer in self.layers:
            if self.wanted == "all layers":
                earlier.append(unpacked(states))
            if self.wanted == "first token" and layer is self.layers[-1]:
                return [layer(states, attention, first_only=True)[:, None]]
            states = layer(states, attention)
        return [*earlier, unpacked(states)]


class _Layer(nn.Module):
    """Products run in `dtype`. Sums and norms stay in float32, so rounding does not build up."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        super().__init__()
        attention = layer.attention.self
        self.dtype = state_dtype(dtype)
        self.project = FastLinear(attention.query, attention.key, attention.value, dtype=dtype)
        self.merge = FastLinear(layer.attention.output.dense, dtype=dtype)
        self.attention_norm = layer.attention.output.LayerNorm
        self.expand = FastLinear(layer.intermediate.dense, dtype=dtype, gelu=True)
        self.contract = FastLinear(layer.output.dense, dtype=dtype)
        self.output_norm = layer.output.LayerNorm

    def forward(self, states: Tensor, attention: PackedAttention, first_only: bool = False) -> Tensor:
        attended = attention(self.project(states.to(self.dtype)))
        if first_only:
            states, attended = states[attention.starts], attended[attention.starts]
        states = self.attention_norm(self.merge(attended).float().add_(states))
        return self.output_norm(self.contract(self.expand(states.to(self.dtype))).float().add_(states))
