"""The batching engine of all neural models: distinct items, sorted by length, in token budgets."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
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


def sorted_batches(items: Iterable[Item], length: Callable[[Item], int], max_tokens: int) -> list[list[Item]]:
    """Each distinct item once, with others of its length."""
    distinct = sorted(dict.fromkeys(items), key=length)
    batches = token_batches(range(len(distinct)), list(map(length, distinct)), max_tokens)
    return [[distinct[index] for index in indices] for indices in batches]


def run_batches(
    run: Callable[[list[Item]], Sequence[Result]], batches: list[list[Item]], at_once: int = 1
) -> dict[Item, Result]:
    """Each item's result. With several batches `at_once`, a back end's workers never wait for the next."""
    with ThreadPoolExecutor(at_once) as pool:
        results = (pool.map if at_once > 1 else map)(run, batches)
        return dict(zip(chain.from_iterable(batches), chain.from_iterable(results), strict=True))


def map_batched(
    run: Callable[[list[Item]], Sequence[Result]],
    items: Sequence[Item],
    length: Callable[[Item], int],
    max_tokens: int,
    at_once: int = 1,
) -> list[Result]:
    """`run` on each distinct item once, with the results in the order of `items`."""
    results = run_batches(run, sorted_batches(items, length, max_tokens), at_once)
    return [results[item] for item in items]
