"""Output projection and label-smoothed cross-entropy in one step, without holding all the logits."""

from typing import Any

import torch
from torch import Tensor

# On a CPU a slice of logits should stay in the cache; a GPU wants few, large products.
_LOGITS_AT_ONCE = {"cpu": 1 << 20, "cuda": 1 << 27}
_FEWEST_ROWS = 256


def projected_cross_entropy(hidden: Tensor, weight: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """Equals `cross_entropy(hidden @ weight.T, labels, label_smoothing=smoothing, reduction="sum")`."""
    return _ProjectedCrossEntropy.apply(hidden, weight, labels, smoothing, torch.is_grad_enabled())


class _ProjectedCrossEntropy(torch.autograd.Function):
    """Takes each slice's gradient while its logits are at hand."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, labels: Tensor, smoothing: float, learn: bool
    ) -> Tensor:
        device = hidden.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
        projection, size = weight.to(dtype), len(weight)
        rows = max(_FEWEST_ROWS, _LOGITS_AT_ONCE[device] // size)
        loss = weight.new_zeros(())
        hidden_gradients, weight_gradient = [], torch.zeros_like(weight)
        for states, wanted in zip(hidden.to(dtype).split(rows), labels[:, None].split(rows), strict=True):
            log_probs = torch.log_softmax(states @ projection.T, dim=1, dtype=weight.dtype)
            right = log_probs.gather(1, wanted)
            loss -= (1 - smoothing) * right.sum() + smoothing / size * log_probs.sum()
            if learn:
                errors = log_probs.exp_().scatter_(1, wanted, right.exp() - (1 - smoothing))
                errors = errors.sub_(smoothing / size).to(dtype)
                hidden_gradients.append(errors @ projection)
                weight_gradient += errors.T @ states
        if learn:
            ctx.save_for_backward(torch.cat(hidden_gradients).to(hidden.dtype), weight_gradient)
        return loss

    @staticmethod
    def backward(ctx: Any, *scales: Tensor) -> tuple[Tensor | None, ...]:
        hidden_gradient, weight_gradient = ctx.saved_tensors
        return hidden_gradient * scales[0], weight_gradient * scales[0], None, None, None
