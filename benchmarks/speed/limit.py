"""The limit of a job's speed: its matrix products, at the best rate that the machine has for them."""

import math
import time
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch

_ROWS, _INPUTS, _OUTPUTS = 2048, 768, 3072  # the widest layer of a base-size encoder
_TRIALS = 20


@cache
def product_rate(dtype: "torch.dtype") -> float:
    """Operations a second on all cores: the best trial of one large product, in the best library."""
    import torch

    from canmt.neural.int8 import Int8Product
    from canmt.neural.linears import FastLinear

    layer, rows = torch.nn.Linear(_INPUTS, _OUTPUTS).requires_grad_(False), torch.randn(_ROWS, _INPUTS)
    products: list[Callable[[], object]]
    if dtype == torch.int8:
        products = [partial(Int8Product(layer.weight, None).of_integers, rows.abs().mul(50).byte())]
    else:
        products = [
            partial(each, rows.to(dtype)) for each in (FastLinear(layer, dtype=dtype), layer.to(dtype))
        ]
    return 2 * _ROWS * _INPUTS * _OUTPUTS / min(_seconds(each) for each in products for _ in range(_TRIALS))


def described_rates() -> str:
    """In float32, and in the precision of `--fast`."""
    import torch

    from canmt.neural.linears import product_dtype

    dtypes = dict.fromkeys(product_dtype(torch.device("cpu"), fast, wide=True) for fast in (False, True))
    rates = (f"{product_rate(each) / 1e9:,.0f} in {str(each).removeprefix('torch.')}" for each in dtypes)
    return f"{' and '.join(rates)}, in billions of operations a second"


def count_operations(job: Callable[[], object]) -> int:
    """Runs `job` in floating point, and counts the multiplications and additions of its matrix products."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    onednn = {torch.ops.mkldnn._linear_pointwise: _of_linear_layer}
    with FlopCounterMode(display=False, custom_mapping=onednn) as counter:
        job()
    return counter.get_total_flops()


def _of_linear_layer(rows: tuple[int, ...], *_: Any, out_shape: tuple[int, ...], **__: Any) -> int:
    return 2 * math.prod(rows) * out_shape[-1]


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started
