"""Matrix products in 8-bit integers, for x86 processors without bfloat16."""

import math
from typing import Any

import torch
from torch import Tensor

_BLOCK = 64
_LARGEST, _ZERO = 127, 128  # oneDNN takes its rows unsigned
_LARGEST_WEIGHT_WITHOUT_VNNI = 63  # there, two products are summed in 16 bits


class Int8Product:
    """`rows @ weight.T + bias`.

    A few of a transformer's dimensions are far larger than the rest, and would leave those no digits.
    So both sides are first turned by one Hadamard rotation, which keeps their product and spreads each
    dimension over its block. Every row has a scale of its own, whatever else is in the batch.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._rotation = _hadamard(math.gcd(weight.size(1), _BLOCK))
        largest = _LARGEST if torch.cpu._is_vnni_supported() else _LARGEST_WEIGHT_WITHOUT_VNNI
        turned, steps = self._turned(weight, largest)
        laid_out = torch.ops.onednn.qlinear_prepack(turned.div_(steps).round_().to(torch.int8), None)
        self._weight = laid_out, steps.flatten(), torch.zeros(len(weight), dtype=torch.long)
        self._bias = weight.new_zeros(()) if bias is None else bias

    def __call__(self, rows: Tensor) -> Tensor:
        turned, steps = self._turned(rows, _LARGEST)
        # The conversion cuts the fraction off, so the added half rounds.
        shifted = torch.addcmul(turned.new_tensor(_ZERO + 0.5), turned, 1 / steps, out=turned)
        products = self.of_integers(shifted.to(torch.uint8))
        return torch.addcmul(self._bias, products, steps, out=products).view(*rows.shape[:-1], -1)

    def of_integers(self, rows: Tensor) -> Tensor:
        """The bare product, of rows that are turned and rounded already."""
        return torch.ops.onednn.qlinear_pointwise(
            rows, 1.0, _ZERO, *self._weight, None, 1.0, 0, torch.float32, "none", [], ""
        )

    def _turned(self, rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
        """With each row's value of one integer step."""
        turned = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(-1, rows.size(-1))
        farthest = torch.maximum(turned.amax(1, keepdim=True), -turned.amin(1, keepdim=True))
        return turned, farthest.clamp_(min=1e-20) / largest


def _hadamard(size: int) -> Tensor:
    from scipy.linalg import hadamard

    return torch.from_numpy(hadamard(size) / math.sqrt(size)).float()


class Int8Frozen(torch.nn.Module):
    """A linear layer that does not learn, but passes gradients on to those before it."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._products = Int8Product(linear.weight, linear.bias), Int8Product(linear.weight.T, None)

    def forward(self, rows: Tensor) -> Tensor:
        return _ThroughProducts.apply(rows, *self._products)


class _ThroughProducts(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, forward: Int8Product, backward: Int8Product) -> Tensor:
        ctx.product = backward
        return forward(rows)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.product(gradients[0]), None, None
