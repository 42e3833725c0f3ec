"""Matrix products in 8-bit integers, for processors that have those instructions but no bfloat16."""

import math

import torch
from torch import Tensor

_BLOCK = 64
_LARGEST = 127


def has_int8(device: torch.device) -> bool:
    """Without VNNI, 8-bit products are little faster, and their sums can overflow."""
    return device.type == "cpu" and torch.cpu._is_vnni_supported() and torch.backends.mkldnn.is_available()


class Int8Product:
    """`rows @ weight.T + bias`.

    A few of a transformer's dimensions are far larger than the rest, and would leave those no digits.
    So both sides are first turned by one Hadamard rotation, which keeps their product and spreads each
    dimension over its block. Every row has a scale of its own, whatever else is in the batch.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._rotation = _hadamard(math.gcd(weight.size(1), _BLOCK))
        integers, steps = self._rounded(weight)
        self._weight, self._steps = integers.T, steps.T
        self._bias = weight.new_zeros(()) if bias is None else bias

    def __call__(self, rows: Tensor) -> Tensor:
        integers, steps = self._rounded(rows)
        products = torch._int_mm(integers, self._weight).float().mul_(steps)
        return torch.addcmul(self._bias, products, self._steps, out=products).view(*rows.shape[:-1], -1)

    def _rounded(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        turned = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(-1, rows.size(-1))
        largest = torch.maximum(turned.amax(1, keepdim=True), -turned.amin(1, keepdim=True))
        steps = largest.clamp_(min=1e-20) / _LARGEST
        return turned.mul_(1 / steps).round_().to(torch.int8), steps


def _hadamard(size: int) -> Tensor:
    from scipy.linalg import hadamard

    return torch.from_numpy(hadamard(size) / math.sqrt(size)).float()
