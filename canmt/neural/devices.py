"""Which device runs a model, and what it can do."""

import os

import torch

from canmt.errors import InputError


def pick_device(name: str = "auto") -> torch.device:
    """`auto` is this process's GPU when there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda") or (index and not index.isdigit()):
        raise InputError(f"unknown device '{name}'; use auto, cpu, cuda or cuda:N")
    if kind == "cpu":
        return torch.device("cpu")
    number = int(index or os.environ.get("LOCAL_RANK", "0"))
    if number >= torch.cuda.device_count():
        raise InputError(f"there is no GPU '{name}' here; use --device cpu")
    return torch.device("cuda", number)


def has_bfloat16(device: torch.device) -> bool:
    """True where bfloat16 runs in hardware; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
