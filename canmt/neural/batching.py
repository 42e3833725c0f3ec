"""The batching engine of all neural models: distinct items, sorted by length, in token budgets."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)
Result = TypeVar("Result")


def token_batches(order: Sequence[int], lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Cuts `order` into runs whose size, padding included, stays within `max_tokens`."""
    batch: list[int] = []
    longest = 0
    for index in order:
        longest = max(longest, lengths[index])
        if batch and longest * (len(batch) + 1) > max_tokens:
            yield batch
            batch, longest = [], lengths[index]
        batch.append(index)
    if batch:
        yield batch


def map_batched(
    run: Callable[[list[Item]], Sequence[Result]],
    items: Sequence[Item],
    length: Callable[[Item], int],
    max_tokens: int,
) -> list[Result]:
    """`run` on each distinct item once, with the results in the order of `items`."""
    distinct = list(dict.fromkeys(items))
    lengths = [length(item) for item in distinct]
    results: dict[Item, Result] = {}
    for indices in token_batches(sorted(range(len(distinct)), key=lengths.__getitem__), lengths, max_tokens):
        batch = [distinct[index] for index in indices]
        results.update(zip(batch, run(batch), strict=True))
    return [results[item] for item in items]
