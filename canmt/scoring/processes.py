"""Shares batches among the processes that `accelerate launch` or `torchrun` started."""

import os
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1")) if "RANK" in os.environ else 1


def is_main_process() -> bool:
    return process_count() == 1 or os.environ["RANK"] == "0"


def own_share(items: Sequence[T]) -> Sequence[T]:
    """Every n-th item, so that batches sorted by length spread evenly."""
    return items if process_count() == 1 else items[int(os.environ["RANK"]) :: process_count()]


def gather(items: list[T]) -> list[T]:
    """The items of all processes, in every process."""
    if process_count() == 1:
        return items
    import torch
    from accelerate import PartialState
    from accelerate.utils import gather_object

    PartialState(cpu=not torch.cuda.is_available())
    return gather_object(items)
