"""Parallel text as token ids, and the order in which training reads it."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from canmt.errors import InputError
from canmt.inference.interfaces import Codec
from canmt.neural.batching import token_batches

Pairs = Sequence[tuple[str, str]]

_MOST_HELD_OUT = 500
_PAIRS_TOKENISED_AT_ONCE = 10_000


def text_hash(*corpora: Pairs) -> str:
    digest = hashlib.sha256()
    for pairs in corpora:
        for source, target in pairs:
            digest.update(f"{source}\0{target}\0".encode())
        digest.update(b"\1")
    return digest.hexdigest()[:16]


def hold_out(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """Training and validation pairs, split by source so that none is on both sides."""
    sources = list(dict.fromkeys(source for source, _ in pairs))
    if len(sources) < 2:
        raise InputError("training needs at least two different sentence pairs with text on both sides")
    chosen = set(random.Random(0).sample(sources, max(1, min(_MOST_HELD_OUT, len(sources) // 20))))
    validation = {source: target for source, target in pairs if source in chosen}
    return [pair for pair in pairs if pair[0] not in chosen], list(validation.items())


class Corpus:
    """The pairs that fit the length limit, in one flat array: source, target, source, target, ..."""

    def __init__(self, pairs: Pairs, codec: Codec, max_length: int) -> None:
        self.pad, self.max_length = codec.pad, min(max_length, codec.max_tokens)
        parts = []
        lengths: list[int] = []
        for start in range(0, len(pairs), _PAIRS_TOKENISED_AT_ONCE):
            sources, targets = zip(*pairs[start : start + _PAIRS_TOKENISED_AT_ONCE], strict=True)
            encoded = zip(codec.encode_sources(sources), codec.encode_targets(targets), strict=True)
            sides = [side for pair in encoded if max(map(len, pair)) <= self.max_length for side in pair]
            parts.append(np.fromiter(chain.from_iterable(sides), dtype=np.int32))
            lengths += map(len, sides)
        if not lengths:
            raise InputError(
                f"no sentence pair has fewer than {self.max_length} tokens; put one sentence on each line"
            )
        self._ids = torch.from_numpy(np.concatenate(parts))
        self._starts = np.cumsum([0, *lengths])
        self._lengths = np.reshape(lengths, (-1, 2)).max(axis=1)

    def __len__(self) -> int:
        return len(self._lengths)

    def batch(self, indices: Sequence[int], device: torch.device) -> tuple[Tensor, Tensor]:
        """Padded sources and targets."""

        def padded(side: int) -> Tensor:
            rows = [self._ids[self._starts[2 * i + side] : self._starts[2 * i + side + 1]] for i in indices]
            return pad_sequence(rows, batch_first=True, padding_value=self.pad).to(device, torch.long)

        return padded(0), padded(1)

    def epoch(self, max_tokens: int, seed: int = 0, number: int = 0) -> list[list[int]]:
        """Batches of pairs of like length, in an order that depends only on the arguments."""
        generator = np.random.default_rng([seed, number])
        order = generator.permutation(len(self))
        order = order[np.argsort(self._lengths[order], kind="stable")]
        batches = list(token_batches(order.tolist(), self._lengths.tolist(), max_tokens))
        return [batches[index] for index in generator.permutation(len(batches))]

    def batches_from(self, step: int, max_tokens: int, seed: int) -> Iterator[list[int]]:
        """The batches of a run that has made `step` updates. Every epoch has equally many."""
        first_epoch, skipped = divmod(step, len(self.epoch(max_tokens)))
        for number in count(first_epoch):
            yield from self.epoch(max_tokens, seed, number)[skipped:]
            skipped = 0
