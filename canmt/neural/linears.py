"""Linear layers for inference. They take most of a transformer's time."""

import torch
from torch import Tensor, nn

from canmt.neural.devices import has_bfloat16

_USUAL_ROWS = 1024


def product_dtype(device: torch.device, fast: bool) -> torch.dtype:
    """The precision of matrix products: `--fast` lowers it only where that is faster."""
    return torch.bfloat16 if fast and has_bfloat16(device) else torch.float32


class FastLinear(nn.Module):
    """One or more linear layers of the same input, side by side, and perhaps a GELU after them.

    On x86 it calls oneDNN, with weights laid out for it once. PyTorch's own float32 product goes
    to MKL, which runs at half that rate on AMD processors. It computes no gradients and cannot move
    to another device. The output has the input's type, whatever `dtype` the product runs in.
    """

    def __init__(self, *linears: nn.Linear, dtype: torch.dtype, gelu: bool = False) -> None:
        super().__init__()
        weight = torch.cat([linear.weight.detach() for linear in linears]).to(dtype)
        biases = [linear.bias.detach() for linear in linears if linear.bias is not None]
        self.bias = torch.cat(biases).to(dtype) if biases else None
        self.weight = (
            torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS) if _suits_onednn(weight) else weight
        )
        self.gelu = gelu

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.to(self.weight.dtype)
        if self.weight.is_mkldnn:
            activation, approximation = ("gelu" if self.gelu else "none"), "none"
            outputs = torch.ops.mkldnn._linear_pointwise(
                rows, self.weight, self.bias, activation, [], approximation
            )
        else:
            outputs = nn.functional.linear(rows, self.weight, self.bias)
            outputs = nn.functional.gelu(outputs) if self.gelu else outputs
        return outputs.to(inputs.dtype)


def use_fast_linears(module: nn.Module, dtype: torch.dtype = torch.float32) -> None:
    """Replaces every linear layer below `module`, which must be on its device already."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, FastLinear(child, dtype=dtype))
        else:
            use_fast_linears(child, dtype)


def _suits_onednn(weight: Tensor) -> bool:
    x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    native = weight.dtype == torch.float32 or has_bfloat16(weight.device)
    return weight.is_cpu and x86 and native and torch.backends.mkldnn.is_available()
